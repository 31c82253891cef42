import uuid

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Coalesce

from scoring import metrics
from scoring.metric import Metric

from ..core import limits
from ..core.errors import Unavailable
from .people import Entrant
from .tournaments import Tournament


def installed_metric(name: str) -> Metric:
    """A metric that a test set stored, whose package may have gone since."""
    if name not in metrics.all_metrics():
        message = f"This site has lost the metric “{name}”. Whoever runs it must install its package again."
        raise Unavailable("no_metric", message)
    return metrics.get(name)


class TestSet(models.Model):
    """The fields that only a tournament of this format has. The tournament's lock guards them."""

    tournament = models.OneToOneField(Tournament, models.CASCADE, primary_key=True, related_name="test_set")
    daily_submissions = models.PositiveSmallIntegerField(
        default=5, validators=[MinValueValidator(1), MaxValueValidator(limits.DAILY_SUBMISSIONS)]
    )
    metric = models.CharField(max_length=limits.NAME_LENGTH, default=metrics.BRIER)
    finals = models.PositiveSmallIntegerField(
        default=1, validators=[MinValueValidator(1), MaxValueValidator(limits.FINALS)]
    )
    late_submissions = models.BooleanField(default=False)
    secret_targets = models.BooleanField(default=False)
    targets_in_rounds = models.BooleanField(default=False)
    solution = models.ForeignKey("Solution", models.SET_NULL, null=True, blank=True, related_name="+")
    started_at = models.DateTimeField(null=True, blank=True)  # when it first had a solution
    deadline_passed = models.BooleanField(default=False)  # only an extension clears it, never the clock
    original_deadline = models.DateTimeField(null=True, blank=True)  # if it passed, and was extended
    opened_at = models.DateTimeField(null=True, blank=True)  # before this, nobody saw a private score
    targets_filled_in = models.BooleanField(default=False)  # after the deadline, so entrants may know them
    # The solution as it was when the hosts last released a round. Entrants may know its private targets.
    released = models.ForeignKey("Solution", models.SET_NULL, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return f"Test set {self.pk}"

    @property
    def ranked_by(self) -> Metric:
        return installed_metric(self.metric)

    def public_score(self, loss: int | None) -> float | None:
        """A submission's public loss in natural units."""
        return None if loss is None else self.ranked_by.public_score(loss)


class Solution(models.Model):
    """One upload of a test set's answers. It never changes, so its id can key a cache."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="+")
    metric = models.CharField(max_length=limits.NAME_LENGTH, default=metrics.BRIER)
    shape = models.JSONField()  # as a question's columns
    headings = models.JSONField()  # of the id, and of the target or else of each class
    ids = models.JSONField()  # sorted, because the file's order may follow its targets
    usage = models.BinaryField()  # a byte for each id
    targets = models.BinaryField()  # of the rows that are not ignored: INTEGERS under brier, or else FLOATS
    cells = models.PositiveIntegerField()  # in a stored submission

    def __str__(self) -> str:
        return f"Solution {self.pk}"


class Submissions(models.Manager["Submission"]):
    def get_queryset(self) -> models.QuerySet["Submission"]:
        return super().get_queryset().select_related("rescore")


class SubmissionsInTime(Submissions):
    def get_queryset(self) -> models.QuerySet["Submission"]:
        return super().get_queryset().filter(late=False)


class Submission(models.Model):
    """One file of predictions. A database trigger refuses any change but choosing it."""

    LOSS = Coalesce("rescore__loss", "public_loss")
    DECIDING_LOSS = Coalesce("rescore__deciding_loss", "public_loss")

    entrant = models.ForeignKey(Entrant, models.CASCADE, related_name="submissions", db_index=False)
    number = models.PositiveIntegerField()  # among the entrant's own
    made_at = models.DateTimeField()
    public_loss = models.BigIntegerField(null=True)  # its loss key as it arrived; null with no public rows
    chosen_at = models.DateTimeField(null=True)  # those chosen last are final
    file_name = models.CharField(max_length=255, blank=True)
    data = models.BinaryField()  # the cells of the rows that are not ignored, in the solution's `dtype`
    description = models.CharField(max_length=limits.DESCRIPTION_LENGTH, blank=True)
    late = models.BooleanField(default=False)  # it arrived after the deadline

    with_late = Submissions()  # the default, so `entrant.submissions` and a dump have every one
    objects = SubmissionsInTime()  # those that boards, finals, receipts and seals know of

    class Meta:
        constraints = [models.UniqueConstraint(name="submission_number", fields=["entrant", "number"])]

    def __str__(self) -> str:
        return f"Submission {self.number}"

    @property
    def loss(self) -> int | None:
        """Its public loss now, as `LOSS` gives it."""
        return self.rescore.loss if hasattr(self, "rescore") else self.public_loss

    @property
    def public_score(self) -> float | None:
        return self.entrant.tournament.test_set.public_score(self.loss)

    @property
    def first_public_score(self) -> float | None:
        return self.entrant.tournament.test_set.public_score(self.public_loss)


class Rescore(models.Model):
    """A submission's public loss since the hosts corrected the public targets."""

    submission = models.OneToOneField(Submission, models.CASCADE, primary_key=True, related_name="rescore")
    loss = models.BigIntegerField()
    deciding_loss = models.BigIntegerField()  # it picks the default finals, so it stops at the deadline

    def __str__(self) -> str:
        return f"Rescore {self.pk}"


class WaitingSubmission(models.Model):
    """A submission that has arrived, until it is stored or refused."""

    tournament = models.ForeignKey(Tournament, models.CASCADE, related_name="waiting_submissions")
    arrived_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Submission waiting since {self.arrived_at}"
