from django.conf import settings
from django.db import models
from django.utils import timezone

from .tournaments import Tournament


class Run(models.Model):
    """Work for a worker. This row holds its state, and the Celery message only says to look at it."""

    class Kind(models.TextChoices):
        SCORING = "scoring"
        ANALYSIS = "analysis"  # rank intervals and lottery odds, after a board
        REVIEW = "review"  # look-alike entrants
        SEAL = "seal"
        BEACON = "beacon"
        PUBLISH = "publish"
        FINISH = "finish"  # the review, the seal and publication, one after another
        EXPERIMENT = "experiment"
        MAIL = "mail"
        CROWD = "crowd"
        DEMO = "demo"
        IMPORT = "import"
        WEBHOOK = "webhook"
        DATA_FILE = "data_file"  # joining its pieces, and searching it for private targets

    class State(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=12, choices=Kind)
    tournament = models.ForeignKey(Tournament, models.CASCADE, null=True, related_name="runs")
    # Whose import it is, or whose account its mail is about.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    revision = models.PositiveIntegerField(default=0)  # the tournament's, as it was asked for or read
    arguments = models.JSONField(default=dict)

    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    not_before = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)  # pending: send it again; running: the lease ends
    progress = models.FloatField(default=0)

    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    device = models.CharField(max_length=50, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(name="runs_due", fields=["state", "due_at"])]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} run {self.pk}"

    @property
    def unfinished(self) -> bool:
        return self.state in (self.State.PENDING, self.State.RUNNING)

    @property
    def can_be_retried(self) -> bool:
        letters_are_gone = self.kind == self.Kind.MAIL and self.result
        return self.state == self.State.FAILED and not letters_are_gone
