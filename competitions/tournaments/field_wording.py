"""Settings and other stored fields as people read them, by the field's name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils.text import capfirst

from scoring import metrics, registry

from ..core.wording import moment_text, money_texts
from ..models import Question, Tournament

LABELS = {
    "allow_proposals": "Entrants can propose questions",
    "best": "Results that count",
    "bots_can_win": "Bots can be ranked and win",
    "closes_at": "Close",
    "crowd": "Entrants see the crowd",
    "distance": "Distance between their answers",
    "domains": "Domains of entrants' addresses",
    "entrants_choose_group": "Entrants choose their own group",
    "entry": "Who can enter",
    "final_scope": "Deciding questions",
    "group_label": "What a group is called",
    "has_own_close": "Has its own close",
    "lower": "Lower bound",
    "opens_at": "Opening",
    "randomness_source": "Randomness for a lottery",
    "shared": "Answers in common",
    "timezone": "Time zone",
    "upper": "Upper bound",
    "usual": "Usual distance",
    "visibility": "Who can see it",
    "walk_ins": "Walk-ins can join with a nickname",
}
CHOICES = {
    "crowd": dict(Tournament.Crowd.choices),
    "entry": dict(Tournament.Entry.choices),
    "final_scope": dict(Tournament.FinalScope.choices),
    "kind": dict(Question.Kinds.choices),
    "visibility": dict(Tournament.Visibility.choices),
}
TYPED_FIELDS = {
    "clarification",
    "description",
    "file",
    "group",
    "group_label",
    "groups",
    "lower",
    "upper",
    "unit",
    "key",
    "options",
    "outcome",
    "questions",
    "title",
    "topic",
    "value",
}
MOMENT = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)")


@dataclass(frozen=True)
class Detail:
    label: str
    value: str
    before: str | None = None  # if it is a change


def changed_options(before: dict[str, Any], after: dict[str, Any]) -> Iterator[Detail]:
    options = registry.all_options()
    for name, value in after.items():
        old = before.get(name, options[name].default if name in options else None)
        if old != value:
            label = options[name].label if name in options else field_label(name)
            yield Detail(label, value_text(name, value), value_text(name, old))


def value_text(name: str, value: Any) -> str:
    match value:
        case None | "" | []:
            return "Not set"
        case bool():
            return "Yes" if value else "No"
        case list():
            return ", ".join(value_text(name, each) for each in value)
        case dict():
            return "; ".join(f"{field_label(key)}: {value_text(key, each)}" for key, each in value.items())
        case int() | float() if name in ("distance", "usual"):
            return f"{100 * value:.1f} points"
        case int() | float() if name == "min_coverage":
            return f"{100 * value:g}%"
        case int():
            return f"{value:,}"
        case "yes" | "no" if name == "outcome":
            return value.capitalize()
        case str() if name == "mechanism" and value in registry.mechanisms():
            return registry.get(value).title
        case str() if name == "metric" and value in metrics.all_metrics():
            return metrics.get(value).title
        case str() if name not in TYPED_FIELDS and MOMENT.fullmatch(value):
            return moment_text(datetime.fromisoformat(value))
    return str(CHOICES.get(name, {}).get(value, value))


def prizes_text(prizes: list[int], currency: str) -> str:
    texts = money_texts(prizes, currency)
    return "; ".join(texts[cents] for cents in prizes) or "None"


def field_label(name: str) -> str:
    return LABELS.get(name, capfirst(name.replace("_", " ")))
