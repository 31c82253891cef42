"""A test set's scores in templates."""

from django import template

from ..formats.submissions import scores
from ..formats.submissions.summaries import Final
from ..models import Tournament

register = template.Library()


@register.filter
def score_text(score: float, tournament: Tournament) -> str:
    return scores.score_text(tournament.test_set.ranked_by, score)


@register.filter
def with_score_texts(finals: list[Final], tournament: Tournament) -> list[tuple[Final, str, str]]:
    """Each final with its two scores as text, in enough digits to show which is best."""
    every = [score for each in finals for score in (each.score, each.public_score) if score is not None]
    texts = scores.score_texts(tournament.test_set.ranked_by, every)
    return [
        (each, texts[each.score], "" if each.public_score is None else texts[each.public_score])
        for each in finals
    ]


@register.filter
def loss_text(loss: float, tournament: Tournament) -> str:
    """As a score, but short where it is huge, as a squared price is."""
    return f"{loss:.2e}" if loss >= 1e7 else score_text(loss, tournament)


@register.filter
def cells_text(exact: str, tournament: Tournament) -> str:
    """A row's predictions or targets, with numbers rounded for reading."""
    if tournament.test_set.ranked_by.gives != "numbers":
        return exact
    return " · ".join(f"{float(cell):,.10g}" for cell in exact.split(" · "))
