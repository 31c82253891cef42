"""What the whole room sees at a live round's current step. Nothing in it depends on who asks."""

import json
import threading
import time
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from django.db.models import prefetch_related_objects
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from ...live.room import room_of
from ...live.standings import standings_of
from ...live.steps import Step, position_of
from ...models import Tournament
from ...models.questions import looks_open
from ...publishing import results
from ..questions.answers import FormItem
from .pictures import picture_of, said

FRESH_SECONDS = 0.2  # for which a web process shows every phone the same scene
WITH_A_QUESTION = (Step.CLOSED, Step.OUTCOME, Step.BOARD)
WITH_PLACES = (Step.OUTCOME, Step.BOARD, Step.END, Step.PODIUM)


class Scene:
    def __init__(self, tournament: Tournament) -> None:
        self.tournament, self.position = tournament, position_of(tournament)
        self.step, self.question, seen = self.position.step, self.position.question, self.position.seen
        self.room = room_of(seen) if seen and self.step in WITH_A_QUESTION else None
        self.standings = standings_of(tournament, self.position.round) if self.step in WITH_PLACES else None
        self.podium = results.podium(results.results_of(tournament)[0]) if self.step == Step.PODIUM else []
        self.has_open_questions = (
            self.step == Step.LOBBY and tournament.questions.filter(looks_open(timezone.now())).exists()
        )
        if self.question:
            prefetch_related_objects([self.question], "clarifications")
        if self.question and self.room:
            shape = self.question.shape
            self.picture = picture_of(shape, self.room, self.position.resolution)
            self.room_said = said(shape, shape.as_forecast(self.room.middle))

    @property
    def is_wordy(self) -> bool:
        """Whether the question's options are too many or too long to be shown large, or side by side."""
        options = self.question.options if self.question else []
        return len(options) > 5 or any(len(option) > 14 for option in options)

    @cached_property
    def about(self) -> dict[str, Any]:
        """What a phone's script must know of the step."""
        slug, number = self.tournament.slug, self.question.number if self.question else None
        return {
            "step": self.step,
            "question": number,
            "ownUrl": number and reverse("competitions:live_forecast", args=[slug, number]),
            # Otherwise a phone knows its own answer, since it sent it.
            "answeredElsewhere": self.position.round.was_open or self.tournament.team_size > 1,
        }

    @cached_property
    def for_phones(self) -> tuple[str, bytes]:
        """A version that nobody can guess, and the JSON from which a phone's script picks its own part."""
        question, standings = self.question, self.standings
        item = FormItem.fresh(question, None) if question and self.step == Step.OPEN else None
        context = {"scene": self, "tournament": self.tournament, "item": item}
        with timezone.override(self.tournament.timezone):
            html = render_to_string("competitions/live/scene.html", context)
        shared = self.about | {
            "html": html,
            "places": standings.places if standings else [],
            "gains": standings.gains if standings else [],
        }
        # Every lobby reads the same, and another's version must not show that a members-only one exists.
        salt = f"{__name__} {self.tournament.pk}"
        version = salted_hmac(salt, json.dumps(shared), algorithm="sha256").hexdigest()[:16]
        return version, json.dumps(shared | {"version": version}, separators=(",", ":")).encode()


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    scene: Scene | None = None
    until: float = 0


@lru_cache(maxsize=256)
def _slot(slug: str) -> _Slot:
    return _Slot()


def recent_scene(slug: str) -> Scene | None:
    """The scene of a moment ago, so that hundreds of phones cost the database no more than one does.

    It checks nobody's access. None if there is no such tournament of questions.
    """
    slot = _slot(slug)
    with slot.lock:
        if time.monotonic() >= slot.until:
            found = Tournament.objects.filter(
                slug=slug, format=Tournament.Format.QUESTIONS, importing_at=None
            )
            slot.scene = next(map(Scene, found), None)
            slot.until = time.monotonic() + FRESH_SECONDS
        return slot.scene


def forget_scene(slug: str) -> None:
    _slot(slug).until = 0
