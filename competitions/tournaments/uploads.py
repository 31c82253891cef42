"""Files kept between a preview and its confirmation."""

from datetime import timedelta
from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from .. import limits
from ..errors import Invalid
from ..files import Source
from ..models import Tournament, Upload, User

KEPT_FOR = timedelta(days=1)


def read_uploaded(file: UploadedFile) -> Source:
    if (file.size or 0) > limits.UPLOAD_BYTES:
        raise Invalid(
            "too_large", f"A file can be at most {limits.UPLOAD_BYTES // limits.MEGABYTE} MB.", item="file"
        )
    return Source(file.name or "file", file.read())


@transaction.atomic
def keep_upload(tournament: Tournament | None, user: User, purpose: str, file: UploadedFile) -> Upload:
    """It replaces the user's last one, so nobody can fill the database with previews."""
    source = read_uploaded(file)
    owner = {"tournament": tournament, "user": user, "purpose": purpose}
    Upload.objects.filter(**owner).delete()
    return Upload.objects.create(**owner, name=source.name, data=source.data)


def kept_upload(tournament: Tournament | None, user: User, purpose: str, key: str) -> Upload | None:
    try:
        return Upload.objects.filter(pk=UUID(key), tournament=tournament, user=user, purpose=purpose).first()
    except ValueError:
        return None


def discard_upload(upload: Upload) -> None:
    upload.delete()


def discard_stale_uploads() -> None:
    stale = Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    if stale.exists():
        stale.delete()
