"""Commands for the reference's first screen, which run as they are pasted."""

import json
import shlex

from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from ..core.http import full_url
from ..models import Question, Tournament
from ..models.questions import looks_open
from ..people.access import is_open_to_all

CANDIDATES = 20


def examples(request: HttpRequest) -> dict[str, list[tuple[str, str]]]:
    """Example commands as (what it does, the command), for anyone and for a token's holder.

    Only listed tournaments are used.
    """

    def address(route: str, *arguments: str, query: str = "") -> str:
        return shlex.quote(full_url(request, reverse(f"competitions:api_{route}", args=arguments)) + query)

    listed = Tournament.objects.filter(visibility=Tournament.Visibility.LISTED, importing_at=None)
    newest = list(listed.order_by("-simulated", "-id")[:CANDIDATES])  # one for trying things comes first
    joinable = [each for each in newest if is_open_to_all(each)]
    question = (
        Question.objects.filter(
            looks_open(timezone.now()), kind=Question.Kinds.BINARY, tournament__in=joinable
        )
        .select_related("tournament")
        .order_by("-tournament__simulated", "-closes_at", "id")
        .first()
    )
    reading = [("List the tournaments", f"curl {address('tournaments')}")]
    if tournament := question.tournament if question else next(iter(newest), None):
        reading += [
            (
                f"List the open questions of “{tournament.title}”",
                f"curl {address('questions', tournament.slug, query='?status=open')}",
            ),
            (
                "Read the top of its leaderboard",
                f"curl {address('leaderboard', tournament.slug, query='?page_size=5')}",
            ),
        ]
    signed = 'curl -H "Authorization: Bearer $TOKEN"'
    writing = [("See whose token it is", f"{signed} {address('me')}")]
    if question:
        slug, posting = question.tournament.slug, f"{signed} -H 'Content-Type: application/json' \\\n  -d"
        forecast = shlex.quote(json.dumps({"question": question.key, "probability": 0.7}))
        writing += [
            (
                "Join that tournament, under the bot’s name or your own. Its hosts cannot",
                f"{posting} '{{}}' {address('join', slug)}",
            ),
            (f"Give 70% to “{question.title}”", f"{posting} {forecast} {address('forecasts', slug)}"),
        ]
    return {"reading": reading, "writing": writing}
