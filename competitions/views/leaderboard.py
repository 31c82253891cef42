from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from scoring import registry
from scoring.mechanism import Mechanism

from ..boards.listing import Listing
from ..boards.reading import (
    LoadedBoard,
    current_board,
    default_scope,
    known_mechanism,
    newer_board_coming,
    require_opened,
)
from ..boards.rows import Row, lists_a_host
from ..boards.stalls import scoring_has_stalled
from ..boards.uncertainty import BoardUncertainty, uncertainty_of
from ..core.http import PAGE_SIZE, public_csv_download
from ..formats.base import pages_of
from ..models import Scope
from ..people.access import Access
from ..slices.cutting import NO_PRIZE, Slice, slice_of
from ..tables.writing import as_text
from .figures import blind_chance, figure_texts, interval_bar
from .guards import tournament_page
from .lotteries import unasked_lotteries
from .responses import paged, searched, show

CSV_BATCH = 5_000
BASELINE_FIELDS = ("is_baseline", "after_deadline")


@require_safe
@tournament_page
def leaderboard(request: HttpRequest, access: Access) -> HttpResponse:
    tournament, (scope, wanted) = access.tournament, chosen_board(request, access)
    whole = current_board(access, scope)
    sliced = _chosen_slice(request, access, whole, wanted)
    board = sliced or whole
    uncertainty = uncertainty_of(board, board.shown_mechanism(wanted) if board else wanted)
    updating = newer_board_coming(tournament, scope, board)
    stalled = updating and scoring_has_stalled(access)
    unopened = scope == Scope.PRIVATE and access.may_open_private
    pending = sliced.pending if sliced else uncertainty.pending
    state_key = f"{board.revision if board else -unopened}-{updating + stalled:d}-{pending:d}"
    polling = "HTTP_HX_REQUEST" in request.META
    if polling and request.GET.get("seen") == state_key:
        return HttpResponse(status=204)

    pages, unasked = pages_of(tournament), unasked_lotteries(request, tournament)
    mechanisms = [each for each in registry.mechanisms().values() if each.name not in unasked]
    return show(
        request,
        access,
        "parts/board_update" if polling else "leaderboard",
        board=board,
        sliced=sliced,
        has_slices=bool(board and board.question_count and (board.topics or tournament.groups)),
        updating=updating,
        stalled=stalled,
        unopened=unopened,
        state_key=state_key,
        scope=scope,
        detailed=_wants_detail(request, access, board),
        has_detail=_has_detail(access, board),
        # A mechanism that the public board imposes must not follow the reader to the private one.
        private_mechanism=None if pages.only_mechanism(Scope.PUBLIC) else request.GET.get("mechanism"),
        search=searched(request),
        wanted=pages.mechanism(wanted),
        mechanisms=() if pages.only_mechanism(scope) else mechanisms,
        unasked_lotteries=unasked,
        **(_table(request, access, board, wanted, uncertainty) if board and board.question_count else {}),
    )


@require_safe
@tournament_page
def leaderboard_csv(request: HttpRequest, access: Access) -> HttpResponseBase:
    scope, wanted = chosen_board(request, access)
    require_opened(access, scope)
    board = current_board(access, scope)
    if sliced := _chosen_slice(request, access, board, wanted):
        sliced.require_ready()
        board = sliced
    mechanism = board.shown_mechanism(wanted) if board else wanted
    others = [name for name in (board.mechanisms if board else ()) if name != mechanism]
    uncertainty = uncertainty_of(board, mechanism)
    listing = Listing(access.tournament, board, mechanism) if board else None
    fields = pages_of(access.tournament).row_fields(scope) if board else ()
    fields += BASELINE_FIELDS if listing and listing.baselines else ()
    fields += ("is_host",) if board and lists_a_host(access.tournament, board) else ()
    header = ["forecaster", "rank", "score", "answered", *(f"{name} rank" for name in others)]
    header += [
        *uncertainty.figures,
        *_verdicts(uncertainty),
        *(["passed_over"] if board and board.passed_over else []),
        *fields,
        *(["overall_rank", *_slice_facts(sliced)] if sliced else []),
    ]
    rows, count = (_csv_rows(listing, uncertainty, fields), len(listing)) if listing else ((), 0)
    name = f"{access.tournament.slug}-{scope}-{mechanism}{'-slice' if sliced else ''}.csv"
    return public_csv_download(name, header, rows, count)


def chosen_board(request: HttpRequest, access: Access) -> tuple[str, str]:
    """The scope and mechanism that were asked for."""
    scope = request.GET.get("board") or default_scope(access.tournament)
    wanted = known_mechanism(access.tournament, request.GET.get("mechanism", ""))
    return scope, pages_of(access.tournament).only_mechanism(scope) or wanted


def _chosen_slice(
    request: HttpRequest, access: Access, board: LoadedBoard | None, wanted: str
) -> Slice | None:
    topic, group = request.GET.get("topic", ""), request.GET.get("group", "")
    return slice_of(access.tournament, board, wanted, topic, group)


def _has_detail(access: Access, board: LoadedBoard | None) -> bool:
    """Whether the board has rank intervals or other mechanisms to show."""
    if board is None or isinstance(board, Slice):
        return False
    return board.has_sheet or not pages_of(access.tournament).only_mechanism(board.scope)


def _wants_detail(request: HttpRequest, access: Access, board: LoadedBoard | None) -> bool:
    """Whether to show the board's details. Asking for another mechanism implies them."""
    asked = request.GET.get("mechanism") or access.tournament.mechanism
    return _has_detail(access, board) and ("detail" in request.GET or asked != access.tournament.mechanism)


def _table(
    request: HttpRequest, access: Access, board: LoadedBoard, wanted: str, uncertainty: BoardUncertainty
) -> dict[str, Any]:
    mechanism = pages_of(access.tournament).mechanism(board.shown_mechanism(wanted))
    ranking = board.rankings[mechanism.name]
    listing = Listing(access.tournament, board, mechanism.name, searched(request), with_crowd=True)
    page = paged(request, listing)
    rows = list(page)
    if not rows or (searched(request) and not listing.positions):
        return {}
    unasked = unasked_lotteries(request, access.tournament)
    others = [name for name in rows[0].other_ranks if name not in unasked]
    cut = {"topic": board.topic, "group": board.group} if isinstance(board, Slice) else {}
    return {
        "mechanism": mechanism,
        "refusal": board.refusals.get(wanted),
        "others": [registry.get(name) for name in others],
        "uncertainty": uncertainty,
        "ranked": ranking.ranked,
        "blind_chance": blind_chance(board.overall.ranked if isinstance(board, Slice) else ranking.ranked),
        "leader": figure_texts(uncertainty.of(int(ranking.order[0]), 1)) if ranking.ranked else {},
        "page": page,
        "rows": _rows_html(request, access, board, mechanism, rows, others),
        "moved": any(row.movement for row in rows),
        "own": _own_place(access, listing),
        "omits_baselines": listing.omits_baselines,
        "csv_query": urlencode({"board": board.scope, "mechanism": wanted} | cut),
    }


def _rows_html(
    request: HttpRequest,
    access: Access,
    board: LoadedBoard,
    mechanism: Mechanism,
    rows: list[Row],
    others: list[str],
) -> str:
    """Render the board's rows on their own.

    Deep inside the page's templates they are several times slower.
    """
    pages = pages_of(access.tournament)
    query = urlencode({"board": board.scope, "mechanism": mechanism.name})
    ranked, own = board.rankings[mechanism.name].ranked, access.forecaster and access.forecaster.number
    scores = pages.score_texts(mechanism, [row.score for row in rows])
    detailed = _wants_detail(request, access, board)
    shown = [
        {
            **vars(row),
            **figure_texts(row.figures),
            "own": row.number == own,
            "link": f"{request.path}{row.number}/?{query}",
            "score": scores[row.score],
            "has_badge": row.number == own or row.is_bot or row.members > 1 or row.passed_over,
            "other_cells": detailed and _rank_cells(map(row.other_ranks.get, others), "number other"),
            "bar": row.rank and row.figures.get("best_rank") and interval_bar(row.rank, row.figures, ranked),
        }
        for row in rows
    ]
    if isinstance(board, Slice):  # the overall rank takes the place of the details
        detailed = True
        for each, row in zip(shown, rows, strict=True):
            each["other_cells"] = _rank_cells([board.overall.rank_of(row.number)], "number overall")
    uncertainty = uncertainty_of(board, mechanism.name)
    context: dict[str, Any] = {
        "detailed": detailed,
        "intervals": uncertainty.intervals,
        "odds": uncertainty.odds,
        "lottery": mechanism.lottery or isinstance(board, Slice),  # neither has medals
        "of_best_scores": board.of_best_scores,
    }
    context |= {"rows": shown, "slug": access.tournament.slug, "bots_can_win": access.tournament.bots_can_win}
    return render_to_string(pages.templates("parts/board_rows"), context)


def _rank_cells(ranks: Iterable[int | None], classes: str) -> SafeString:
    """A template's loop over these would be a quarter of the page's time. They are numbers, so safe."""
    return SafeString("".join(f'<td class="{classes}">{rank or "–"}</td>' for rank in ranks))


def _own_place(access: Access, listing: Listing) -> dict[str, Any] | None:
    ranking = listing.board.rankings[listing.mechanism]
    if access.forecaster is None or (position := ranking.position_of(access.forecaster.number)) is None:
        return None
    number, page = access.forecaster.number, listing.place_of(position) // PAGE_SIZE + 1
    overall = listing.board.overall.rank_of(number) if isinstance(listing.board, Slice) else None
    return {"number": number, "rank": ranking.rank_of(number), "page": page, "overall": overall}


def _slice_facts(sliced: Slice) -> dict[str, str]:
    return {"topic": as_text(sliced.topic), "group": as_text(sliced.group), "note": NO_PRIZE}


def _verdicts(uncertainty: BoardUncertainty) -> dict[str, str | None]:
    """CSV columns for what is true of the whole board, since a spreadsheet has no other place for it."""
    words = {True: "yes", False: "no", None: None}
    if "share_led" not in uncertainty.figures:
        return {}
    return {
        "too_close_to_call": words[uncertainty.too_close_to_call],
        "provisional": words[uncertainty.provisional],
    }


def _csv_rows(
    listing: Listing, uncertainty: BoardUncertainty, fields: tuple[str, ...]
) -> Iterator[list[Any]]:
    board, verdicts = listing.board, _verdicts(uncertainty).values()
    sliced = board if isinstance(board, Slice) else None
    facts = _slice_facts(sliced).values() if sliced else ()
    for start in range(0, len(listing), CSV_BATCH):
        for row in listing[start : start + CSV_BATCH]:
            cells: list[Any] = [row.name, row.rank, row.score, row.answered, *row.other_ranks.values()]
            cells += [*row.figures.values(), *verdicts, *[row.passed_over] * bool(board.passed_over)]
            cells += [getattr(row, name) for name in fields]
            yield [*cells, sliced.overall.rank_of(row.number), *facts] if sliced else cells
