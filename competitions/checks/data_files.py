"""Where data files are kept."""

from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error, register

from ..core import storage
from ..core.conf import setting
from .options import RULES

KEY = 'BRIERPATCH["DATA_STORAGE"]'


@register("brierpatch")
def check_storage(**_: Any) -> Iterator[CheckMessage]:
    if not _is_readable():
        return
    folder = storage.folder()
    if folder is None:
        if not (find_spec("storages") and find_spec("boto3")):
            hint = 'Install Brierpatch with its extra, as in pip install "/path/to/brierpatch[s3]".'
            yield Error("Data files on S3 need django-storages.", hint, id="competitions.E030")
        return
    static = (each[1] if isinstance(each, list | tuple) else each for each in settings.STATICFILES_DIRS)
    served = settings.MEDIA_ROOT, settings.STATIC_ROOT, getattr(settings, "WHITENOISE_ROOT", None), *static
    if public := [each for each in served if each and folder.resolve().is_relative_to(Path(each).resolve())]:
        message = f"Data files would be kept inside {public[0]}, which a web server gives to anyone."
        yield Error(message, f"Set {KEY} to a folder outside it.", id="competitions.E031")


def _is_readable() -> bool:
    """If not, another check says so."""
    is_mapping = isinstance(getattr(settings, "BRIERPATCH", {}), Mapping)
    return bool(is_mapping and RULES["DATA_STORAGE"][0](setting("DATA_STORAGE")))
