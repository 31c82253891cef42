"""Changing a question or a tournament, and what entrants are shown of the change."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone

from ..core.errors import Fault, Invalid
from ..models import Amendment, Question, Tournament
from ..models.questions import has_opened
from ..people.access import Access


def apply_changes(record: models.Model, values: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Set fields without saving, and return {field: [before, after]} for those that differ."""
    changes = {
        name: [getattr(record, name), new] for name, new in values.items() if getattr(record, name) != new
    }
    for name, (_, new) in changes.items():
        setattr(record, name, new)
    return changes


def check_fields(record: models.Model) -> None:
    relations = [field.name for field in record._meta.fields if field.is_relation]
    try:
        record.clean_fields(exclude=relations)
    except ValidationError as error:
        faults = [Fault(name, "invalid", " ".join(texts)) for name, texts in error.message_dict.items()]
        raise Invalid("invalid", f"{faults[0].item}: {faults[0].message}", faults=faults) from None


def record_amendment(tournament: Tournament, question: Question | None, changes: Mapping[str, Any]) -> None:
    version = tournament.amendments.filter(question=question).count() + 2
    Amendment.objects.create(tournament=tournament, question=question, version=version, changes=changes)


def visible_amendments(access: Access) -> QuerySet[Amendment]:
    """The amendments that this person may see. A question that is a draft again hides its own."""
    opened = access.tournament.questions.filter(has_opened(timezone.now()))
    visible = Q() if access.is_host else Q(question=None) | Q(question__in=opened)
    return access.tournament.amendments.filter(visible).select_related("question").order_by("-id")
