"""The app's settings: one `BRIERPATCH` dictionary."""

from typing import Any

from django.conf import settings

DEFAULTS: dict[str, Any] = {
    "SITE_NAME": "Brierpatch",
    "SITE_URL": "",  # scheme and host, for links in mail
    "ROOM_COMMAND": "",  # while only this computer can reach the site: what lets a room's phones in
    "WHO_MAY_HOST": "administrators",  # or "everyone"
    "DEVICE": "auto",
    "SEND_MAIL": False,
    "NOTICE_USERS": {},  # lookups on the user model: only those who match are sent notices
    "VERIFIED_USERS": None,  # lookups that match users who have proved their address; None: nobody has
    "WEBHOOK_NETWORKS": [],  # private ones that webhooks may reach, such as "10.1.0.0/16"
    "DELETE_ACCOUNTS": False,  # whether deleting one's data also deletes the user
    "DATA_STORAGE": "",  # a private folder, or s3://bucket/prefix; "" is brierpatch-data/ in the project
    "DATA_FILE_MEGABYTES": 10_240,
    "SCORING_QUEUE": None,  # None is the Celery app's default queue
    "BACKGROUND_QUEUE": None,
    "LEASE_SECONDS": 60,  # how long a silent worker keeps a run
    "RUN_SECONDS": 3600,  # how long a live worker keeps one
    "RETRY_SECONDS": 5,  # the first wait before anything is tried again
    "API_RATE": "1200/min",  # for each user, or each address of visitors
    "BEACON_URL": "https://api.drand.sh",
    "BEACON_CHAIN": None,  # None is drand quicknet; tests give a chain of their own
}


def setting(name: str) -> Any:
    return getattr(settings, "BRIERPATCH", {}).get(name, DEFAULTS[name])
