from django.db import models
from django.utils import timezone

from ..core import limits
from .tournaments import Tournament


class DataFile(models.Model):
    """A file that hosts give entrants to download. Once ready, it replaces an older one of the same name."""

    class State(models.TextChoices):
        UPLOADING = "uploading"
        CHECKING = "checking"  # it is being joined up, or searched for private targets
        READY = "ready"  # the only one that entrants see
        REFUSED = "refused"

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="data_files")
    name = models.CharField(max_length=limits.KEY_LENGTH)
    size = models.PositiveBigIntegerField()
    added_at = models.DateTimeField(default=timezone.now)  # or when its latest piece arrived
    state = models.CharField(max_length=10, choices=State, default=State.CHECKING)
    received = models.PositiveBigIntegerField(default=0)  # bytes
    version = models.CharField(max_length=limits.KEY_LENGTH, blank=True)  # the sender's, to resume by
    problem = models.TextField(blank=True)  # why it was refused, or why its check waits
    unread = models.JSONField(default=list)  # the first few parts that could not be searched

    def __str__(self) -> str:
        return self.name


class DataPiece(models.Model):
    """One thing in the storage: a piece of an upload, or a whole file. What is stored never changes.

    Its row is made before it is written and deleted after it is gone, so a crash leaves nothing unknown.
    """

    key = models.CharField(max_length=32, primary_key=True)
    file = models.ForeignKey(DataFile, models.SET_NULL, null=True, related_name="pieces")  # None: unwanted
    start = models.PositiveBigIntegerField(default=0)
    kept_until = models.DateTimeField(null=True)  # while it is being written, and has no file yet

    def __str__(self) -> str:
        return self.key
