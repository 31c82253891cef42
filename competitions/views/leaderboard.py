from collections.abc import Iterator, Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe

from scoring import registry

from ..models import Scope, Tournament
from ..selectors import boards
from ..selectors.access import Access
from ..selectors.boards import LoadedBoard
from .guards import tournament_page
from .responses import PAGE_SIZE, csv_download, searched, show

CSV_BATCH = 5_000


@require_safe
@tournament_page
def leaderboard(request: HttpRequest, access: Access) -> HttpResponse:
    scope, board, wanted = _chosen(request, access)
    updating = boards.newer_board_coming(access.tournament, scope, board)
    stamp = f"{board.revision if board else 0}-{updating:d}"
    polling = "HX-Request" in request.headers
    if polling and request.GET.get("seen") == stamp:
        return HttpResponse(status=204)

    context: dict[str, Any] = {
        "scope": scope,
        "board": board,
        "updating": updating,
        "stamp": stamp,
        "search": searched(request),
    }
    context["mechanisms"] = list(registry.mechanisms().values())
    context["wanted"] = registry.get(wanted)
    if board and board.question_count:
        context |= _table(request, access, board, wanted)
    return show(request, access, "parts/board" if polling else "leaderboard", **context)


@require_safe
@tournament_page
def leaderboard_csv(request: HttpRequest, access: Access) -> HttpResponseBase:
    scope, board, wanted = _chosen(request, access)
    mechanism = board.shown_mechanism(wanted) if board else wanted
    others = [name for name in (board.standings if board else ()) if name != mechanism]
    header = ["forecaster", "rank", "score", "answered", *(f"{name} rank" for name in others)]
    rows = _csv_rows(access.tournament, board, mechanism, others) if board else ()
    return csv_download(f"{access.tournament.slug}-{scope}-{mechanism}.csv", header, rows)


def _chosen(request: HttpRequest, access: Access) -> tuple[str, LoadedBoard | None, str]:
    scope = request.GET.get("board") or (Scope.PRIVATE if access.tournament.published_at else Scope.PUBLIC)
    mechanism = boards.known_mechanism(access.tournament, request.GET.get("mechanism", ""))
    return scope, boards.current_board(access, scope), mechanism


def _table(request: HttpRequest, access: Access, board: LoadedBoard, wanted: str) -> dict[str, Any]:
    tournament, name = access.tournament, board.shown_mechanism(wanted)
    standings = board.standings[name]
    search = searched(request)
    positions: Sequence[int] = range(len(standings.order))
    if search:
        positions = boards.matching_positions(tournament, standings, search)
    page = Paginator(positions, PAGE_SIZE).get_page(request.GET.get("page"))

    mechanism = registry.get(name)
    others = [
        known
        for known in registry.mechanisms().values()
        if known.name in board.standings and known != mechanism
    ]
    previous = boards.load_board(board.previous_id).standings.get(name) if board.previous_id else None
    rows = [
        {
            "entrant": row,
            "score": mechanism.format_score(row.score),
            "movement": _movement(row.rank, previous.rank_of(row.number) if previous else None),
            "other_ranks": [board.standings[other.name].rank_of(row.number) for other in others],
        }
        for row in boards.rows_at(tournament, board, name, page)
    ]
    own_number = access.entrant.number if access.entrant else None
    own_position = standings.position_of(own_number) if own_number else None
    return {
        "mechanism": mechanism,
        "refusal": board.refusals.get(wanted),
        "others": others,
        "standings": standings,
        "page": page,
        "rows": rows,
        "own_number": own_number,
        "own_rank": standings.rank_of(own_number) if own_number else None,
        "own_page": None if own_position is None else own_position // PAGE_SIZE + 1,
    }


def _movement(rank: int | None, before: int | None) -> int:
    """Places gained since the last board."""
    return before - rank if rank and before else 0


def _csv_rows(
    tournament: Tournament, board: LoadedBoard, mechanism: str, others: list[str]
) -> Iterator[list[Any]]:
    positions = range(len(board.standings[mechanism].order))
    for start in positions[::CSV_BATCH]:
        for row in boards.rows_at(tournament, board, mechanism, positions[start : start + CSV_BATCH]):
            other_ranks = [board.standings[name].rank_of(row.number) for name in others]
            yield [row.name, row.rank, row.score, row.answered, *other_ranks]
