"""A large series, track record and thread, each against a board's page."""

from collections.abc import Iterator

from .sites import embedded_site, step
from .timing import Row, compared, format_time

# Each step fills a scratch site, and ends with `print_beside_a_board`.
PAGES: dict[str, str] = {
    "A track record of 10,000 forecasts in 4 tournaments": "track_record_steps.a_few_large",
    "A track record of 10,000 forecasts in 500 tournaments": "track_record_steps.many_small",
    "A slice of a board of 200 × 10,000": "slice_steps.slices",
    "A thread of 5,000 comments": "thread_steps.comments",
    "A question's thread of 5,000, nearly all replies to one": "thread_steps.replies",
    "A series of 50 × 10,000, for a visitor": "series_steps.for_a_visitor",
    "A series of 50 × 10,000, for an entrant": "series_steps.for_an_entrant",
    "A series of 50 × 10,000, for a host": "series_steps.for_a_host",
}


def rows(device: str) -> Iterator[Row]:
    for work, name in PAGES.items():
        with embedded_site(device) as site:
            site.manage("migrate")
            first, ours, board = step(site, name)
        yield compared(f"{work} (simulated), against a board's page", ours, board, 3)
        yield Row("Its first view in a process", format_time(first), "none", None)
