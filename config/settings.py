INSTALLED_APPS = ["competitions"]
USE_TZ = True
TIME_ZONE = "UTC"
