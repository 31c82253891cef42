from .environment import REDIS_URL

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_TASK_DEFAULT_QUEUE = "background"
CELERY_WORKER_POOL = "solo"  # torch's threads and CUDA do not survive a fork
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None

_redis = {
    # A request must not wait for a Redis that is down or frozen: the sweeper sends its run later.
    "socket_timeout": 1,
    "socket_connect_timeout": 1,
    "max_retries": 0,
    "socket_keepalive": True,
    # A worker whose acknowledgement times out never takes another message. The sweeper redelivers instead.
    "ack_emulation": False,
}
CELERY_BROKER_TRANSPORT_OPTIONS = _redis if REDIS_URL else {"polling_interval": 0.001}  # see embedded.py
