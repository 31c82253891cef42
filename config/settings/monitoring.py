from .environment import SITE, env

METRICS_TOKEN = env.str("BRIERPATCH_METRICS_TOKEN", "")
HEARTBEAT_FILE = env.str("BRIERPATCH_HEARTBEAT_FILE", "")

_as_json = env.bool("BRIERPATCH_JSON_LOGS", False)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"site": {"()": f"{SITE}.monitoring.logs.{'Json' if _as_json else 'Text'}Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "site"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": []},  # its own handlers would print and mail whole addresses
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        **{name: {"level": "INFO" if _as_json else "WARNING"} for name in (SITE, "competitions")},
    },
}
