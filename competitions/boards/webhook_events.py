"""What webhooks hear of the public board."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone

from scoring import registry

from ..models import Webhook
from ..notifications.webhooks.events import LEADERS, Data, Event, Quote, link, podium
from .reading import load_board
from .rows import rows_at

BOARDS_APART = timedelta(minutes=1)  # a test set's board moves with every submission


class BoardUpdated(Event):
    name, label, order = "board.updated", "The public board is updated", 40
    entrants_in = "leaders"
    progress_fields = ("last_board", "next_board_at")

    def behind(self) -> Q:
        return Q(tournament__public_board__revision__gt=F("last_board"), next_board_at__lte=timezone.now())

    def news(self, webhook: Webhook) -> Iterator[Data]:
        tournament, now = webhook.tournament, timezone.now()
        board = load_board(tournament.public_board_id) if tournament.public_board_id else None
        if not board or board.revision <= webhook.last_board or webhook.next_board_at > now:
            return
        webhook.last_board = board.revision
        if webhook.events:  # a webhook that is being added has none yet, and its first board need not wait
            webhook.next_board_at = now + BOARDS_APART
        name = board.shown_mechanism(tournament.mechanism)
        # A mechanism that has been uninstalled must not hold up the other events.
        if mechanism := registry.mechanisms().get(name):
            ranked = board.rankings[name].ranked
            rows = rows_at(tournament, board, name, range(min(LEADERS, ranked)))
            yield {
                "url": link("leaderboard", tournament.slug) + "?board=public",
                "mechanism": name,
                "is_lottery": bool(mechanism.lottery),
                "ranked": ranked,
                "leaders": [{"rank": row.rank, "entrant": row.number, "score": row.score} for row in rows],
            }

    def sentences(self, latest: Sequence[Data], quote: Quote) -> list[str]:
        [data] = latest
        news = "the odds have been updated" if data["is_lottery"] else "the leaderboard has been updated"
        return [news, *podium(data["leaders"], "rank", quote)]
