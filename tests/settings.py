import atexit
import os
import shutil
import tempfile
from pathlib import Path

from config.settings import *  # noqa: F403
from config.settings import BRIERPATCH, DATABASES

SECRET_KEY = "only for tests"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
CELERY_BROKER_URL = "memory://localhost/"
BRIERPATCH = BRIERPATCH | {"BEACON_URL": "", "SEND_MAIL": False, "SITE_URL": ""}
BRIERPATCH |= {"VERIFIED_USERS": {"emailaddress__verified": True}, "WEBHOOK_NETWORKS": []}
BRIERPATCH |= {"DATA_STORAGE": Path(tempfile.gettempdir()) / f"brierpatch-test-files-{os.getpid()}"}
atexit.register(shutil.rmtree, BRIERPATCH["DATA_STORAGE"], ignore_errors=True)
WHITENOISE_AUTOREFRESH = True  # otherwise each test client lists every static file

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads meet SQLite's real locks.
    DATABASES["default"]["TEST"] = {
        "NAME": str(Path(tempfile.gettempdir()) / f"brierpatch-test-{os.getpid()}")
    }
DATABASES["default"]["CONN_MAX_AGE"] = 0
