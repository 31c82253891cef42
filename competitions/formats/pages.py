"""What the pages that every tournament has may ask of its format."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from django.http import HttpRequest
from django.urls import reverse

from scoring import registry
from scoring.mechanism import Mechanism

from ..models import Tournament
from .words import Words

if TYPE_CHECKING:
    from ..people.access import Access

WRITE, INVITE, WAIT, RESOLVE, PUBLISH, DONE = range(6)  # a host's steps


@dataclass(frozen=True)
class ToDo:
    """Something that a host should do now, and the button that leads to it."""

    code: str
    step: int
    text: str
    action: str
    address: str


@dataclass(frozen=True)
class Tab:
    label: str
    route: str
    subpages: str | None = ""  # it stays marked on every page under its address plus this; on none if None


class Pages(ABC):
    folder: ClassVar[str]  # in templates/competitions/
    words: ClassVar[Words]
    form_fields: ClassVar[tuple[str, ...]]  # those in the settings and copy forms that no other format has
    unasked_at_first: ClassVar[tuple[str, ...]] = ()  # shared fields that the new tournament's form omits

    entering_tab: ClassVar[Tab]  # where entrants send their forecasts
    more_tabs: ClassVar[tuple[Tab, ...]] = ()
    console_tab: ClassVar[Tab]  # the first
    more_console_tabs: ClassVar[tuple[Tab, ...]] = ()
    more_embeds: ClassVar[tuple[Tab, ...]] = ()  # besides the board
    observers_route: ClassVar[str | None] = None  # with none, the console offers no link for observers
    entry_route: ClassVar[str | None] = None  # where an owner reads what one of their entries has sent

    def __init__(self, tournament: Tournament) -> None:
        self.tournament = tournament

    def templates(self, name: str) -> list[str]:
        """The template names to try, the format's own first. That one can extend the shared one."""
        return [f"competitions/{self.folder}/{name}.html", f"competitions/{name}.html"]

    def address(self, route: str, *arguments: int) -> str:
        return reverse(f"competitions:{route}", args=[self.tournament.slug, *arguments])

    @abstractmethod
    def shows_entering_tab(self, access: "Access") -> bool: ...

    @abstractmethod
    def overview(self, request: HttpRequest, access: "Access") -> dict[str, Any]:
        """The context of its own `overview.html`, with `next_close` for the shared one."""

    @abstractmethod
    def next_steps(self) -> list[ToDo]:
        """What the host of a running tournament should do next. There is always at least one step."""

    def only_mechanism(self, scope: str) -> str | None:
        """The mechanism of a board that is scored under no other."""
        return None

    def row_fields(self, scope: str) -> tuple[str, ...]:
        """Further fields of a board's rows, for the API and the CSV."""
        return ()

    def mechanism(self, name: str) -> Mechanism:
        """A mechanism as this tournament's pages describe it."""
        return registry.get(name).under(self.tournament.options)

    def how_it_works(self, mechanism: str) -> str:
        """The address of the page that explains a mechanism's scores here."""
        return reverse("competitions:mechanism", args=[mechanism])

    def score_texts(self, mechanism: Mechanism, scores: Iterable[float]) -> dict[float, str]:
        """The text of each of the scores that are shown together."""
        return {score: mechanism.format_score(score) for score in scores}
