from urllib.parse import urlsplit

from competitions.core import limits

from .environment import IN_CHECKOUT, ROOT, SITE, SITE_URL, env

ROOT_URLCONF = f"{SITE}.urls"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if SITE_URL:
    ALLOWED_HOSTS.append(urlsplit(SITE_URL).hostname or "")

TRUSTED_PROXIES = env.int("BRIERPATCH_TRUSTED_PROXIES", 0)

if SITE_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    # These ask for HSTS on subdomains and in browsers' own lists. That is for the domain's owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

MIDDLEWARE = [
    f"{SITE}.monitoring.probes.answer_probes",  # first, because a probe knows neither our name nor HTTPS
    f"{SITE}.proxy.find_client_address",
    f"{SITE}.monitoring.requests.record_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    f"{SITE}.failures.refuse_unread_bodies",
    f"{SITE}.accounts.double_submission.repeat_first_answer",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # In a wheel, templates/ is inside the app. The site's own come first either way.
        "DIRS": [ROOT / SITE / "templates", *([ROOT / "templates"] if IN_CHECKOUT else [])],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

CSRF_FAILURE_VIEW = "competitions.views.guards.csrf_failure"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # served from the packages, so there is nothing to collect

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "connect-src": ["'self'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "base-uri": ["'none'"],
    }
}

DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
