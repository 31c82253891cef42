from functools import cache

from django.utils.functional import lazy

from .environment import (
    DATABASE_URL,
    EMAIL_URL,
    HOME,
    OPENID_PROVIDERS,
    REDIS_URL,
    SITE,
    SITE_URL,
    SQLITE_FILE,
    env,
    stored_secret_key,
)

DEBUG = env.bool("BRIERPATCH_DEBUG", False)

# Lazy, so that commands such as `score` leave nothing on disk.
SECRET_KEY = env.str("SECRET_KEY", "") or lazy(cache(stored_secret_key), str)()

INSTALLED_APPS = [
    SITE,
    "competitions",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "drf_spectacular",
    "knox",
    "rest_framework",
]

if DATABASE_URL:
    _database = env.db_url_config(DATABASE_URL)
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / SQLITE_FILE}
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        "timeout": 60,
        "transaction_mode": "IMMEDIATE",
    }
else:
    _database["OPTIONS"] = {"connect_timeout": 5, **_database.get("OPTIONS", {})}
DATABASES = {"default": {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, **_database}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# The cache holds only rate limits, sent forms and how uploads were read, which every web process must see.
CACHES = {
    "default": {
        "BACKEND": f"{SITE}.cache.ForgivingRedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": {"socket_timeout": 0.3, "socket_connect_timeout": 0.3},
    }
    if REDIS_URL
    else {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 50_000}}
}

USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False

BRIERPATCH = {
    "SITE_NAME": env.str("SITE_NAME", "Brierpatch"),
    "SITE_URL": SITE_URL,
    "WHO_MAY_HOST": env.str("BRIERPATCH_WHO_MAY_HOST", "administrators"),
    "DEVICE": env.str("BRIERPATCH_DEVICE", "auto"),
    "SEND_MAIL": bool(EMAIL_URL),
    "NOTICE_USERS": {"emailaddress__verified": True},
    "VERIFIED_USERS": {"emailaddress__verified": True} if EMAIL_URL or OPENID_PROVIDERS else None,
    "WEBHOOK_NETWORKS": [each.strip() for each in env.list("BRIERPATCH_WEBHOOK_NETWORKS", default=[])],
    "DELETE_ACCOUNTS": True,
    "DATA_STORAGE": env.str("BRIERPATCH_DATA_STORAGE", "") or str(HOME / "data-files"),
    "DATA_FILE_MEGABYTES": env.int("BRIERPATCH_DATA_FILE_MEGABYTES", 10_240),
    "SCORING_QUEUE": "scoring",
    "BACKGROUND_QUEUE": "background",
    "LEASE_SECONDS": env.float("BRIERPATCH_LEASE_SECONDS", 60),
    "RUN_SECONDS": env.float("BRIERPATCH_RUN_SECONDS", 3600),
    "RETRY_SECONDS": env.float("BRIERPATCH_RETRY_SECONDS", 5),
    "API_RATE": env.str("BRIERPATCH_API_RATE", "1200/min"),
    "BEACON_URL": env.str("BRIERPATCH_BEACON_URL", "https://api.drand.sh"),
}
