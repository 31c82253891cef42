"""Files kept between a preview and its confirmation."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import timedelta
from hashlib import sha256
from typing import TypeVar
from uuid import UUID

from django.core.cache import cache
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from ..core import limits
from ..core.errors import Invalid
from ..models import Tournament, Upload, User
from ..tables.problems import FileError
from ..tables.source import Source

T = TypeVar("T")

KEPT_FOR = timedelta(days=1)
REMEMBERED_SECONDS = 600


def read_uploaded(file: UploadedFile, most: int = limits.UPLOAD_BYTES) -> Source:
    if (file.size or 0) > most:
        raise Invalid("too_large", f"A file can be at most {most // limits.MEGABYTE} MB.", item="file")
    return Source(file.name or "file", file.read())


@transaction.atomic
def keep_upload(
    tournament: Tournament | None,
    user: User,
    purpose: str,
    file: UploadedFile,
    most: int = limits.UPLOAD_BYTES,
) -> Upload:
    """Keep a file for its preview. It replaces the user's last one, so nobody can fill the database."""
    source = read_uploaded(file, most)
    owner = {"tournament": tournament, "user": user, "purpose": purpose}
    Upload.objects.filter(**owner).delete()
    return Upload.objects.create(**owner, name=source.name, data=source.data)


def kept_upload(tournament: Tournament | None, user: User, purpose: str, key: str) -> Upload | None:
    try:
        return Upload.objects.filter(pk=UUID(key), tournament=tournament, user=user, purpose=purpose).first()
    except ValueError:
        return None


def read_once(
    upload: Upload,
    admission: AbstractContextManager[None],
    reader: Callable[..., T],
    *arguments: object,
    **options: object,
) -> T:
    """Call `reader` on the upload, and cache its answer while the upload and the arguments stay the same."""
    asked = sha256(repr((upload.pk, reader.__name__, arguments, options)).encode()).hexdigest()
    remembered_for, answer = cache.get(_cache_key(upload), (None, None))
    if remembered_for != asked:
        try:
            with admission:
                answer = reader(source_of(upload), *arguments, **options)
        except FileError as error:
            answer = error
        cache.set(_cache_key(upload), (asked, answer), REMEMBERED_SECONDS)
    if isinstance(answer, FileError):
        raise answer
    return answer


def source_of(upload: Upload) -> Source:
    return Source(upload.name, bytes(upload.data))


def _cache_key(upload: Upload) -> str:
    """The cache key for an upload. Each person has only one, so that nobody can fill the cache."""
    return f"brierpatch.upload.{sha256(str(upload.user_id).encode()).hexdigest()}"


def discard_upload(upload: Upload) -> None:
    cache.delete(_cache_key(upload))
    upload.delete()


def discard_stale_uploads() -> None:
    stale = Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    if stale.exists():
        stale.delete()
