from urllib.parse import urlsplit

from .environment import EMAIL_URL, OPENID_PROVIDERS, SITE, SITE_URL, env

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "competitions:home"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60

_validators = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_validators}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_validators}.UserAttributeSimilarityValidator", "OPTIONS": {"user_attributes": ["email"]}},
    {"NAME": f"{_validators}.CommonPasswordValidator"},
    {"NAME": f"{_validators}.NumericPasswordValidator"},
]

ACCOUNT_ADAPTER = f"{SITE}.accounts.adapter.Adapter"
ACCOUNT_FORMS = {
    "signup": f"{SITE}.accounts.forms.SignupForm",
    "login": f"{SITE}.accounts.forms.LoginForm",
    "set_password": f"{SITE}.accounts.forms.FirstPasswordForm",
    "change_password": f"{SITE}.accounts.forms.ChangePasswordForm",
    "reset_password_from_key": f"{SITE}.accounts.forms.NewPasswordForm",
}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if EMAIL_URL else "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False  # or anyone could make the site write to strangers
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
CONFIRMATION_SECONDS = 50  # between links: the page offers a new one after a minute
ACCOUNT_LOGIN_BY_CODE_ENABLED = True  # its pages exist only with mail
ACCOUNT_LOGIN_BY_CODE_TIMEOUT = ACCOUNT_LOGIN_TIMEOUT = 15 * 60

SOCIALACCOUNT_ADAPTER = f"{SITE}.accounts.openid.Adapter"
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": OPENID_PROVIDERS}}
SOCIALACCOUNT_LOGIN_ON_GET = True  # a link, because our CSP lets no form lead to another site

# A classroom shares one network address. Each list is spent from the left and stops at the first limit
# reached, so guesses at a locked account use up none of the room's allowance.
ACCOUNT_RATE_LIMITS = {
    "signup": "300/m/ip",
    "login": None,
    "login_failed": "10/5m/key,300/m/ip",
    "confirm_email": f"1/{CONFIRMATION_SECONDS}s/key",
    "request_login_code": "3/5m/key,20/h/key,300/m/ip",
    "guess_code": "3/15m/key",
    "reset_password": "3/15m/key,100/m/ip",
    "reset_password_from_key": "300/m/ip",
}

if EMAIL_URL:
    globals().update(env.email_url_config(EMAIL_URL))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "") or f"brierpatch@{urlsplit(SITE_URL).hostname or 'localhost'}"
