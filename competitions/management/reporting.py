"""How `evaluate` and `simulate` show progress and results."""

import json
import time
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import rich.progress
import rich.table
from django.core.management import CommandError
from django.core.management.base import OutputWrapper
from rich import box
from rich.console import Console

from scoring.lab.running import Progress

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
LOGGED_STEPS = 4
SLOW_SECONDS = 1
NOTE_WIDTH = 100


class TitledTable(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


def add_plot_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--plot", type=_plot_path, metavar="FILE", help=f"Also draw the results: {', '.join(PLOT_SUFFIXES)}."
    )


def _plot_path(text: str) -> Path:
    """The path for a plot. It is checked before the experiment, which can be long."""
    path = Path(text)
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise ArgumentTypeError(f"the name must end in one of {', '.join(PLOT_SUFFIXES)}.")
    with suppress(OSError):  # a name too long to look up
        if path.parent.is_dir():
            return path
    raise ArgumentTypeError(f"there is no folder {str(path.parent)!r}.")


@contextmanager
def plain_errors() -> Iterator[None]:
    """An impossible request, or a file that cannot be written, ends with its message alone."""
    try:
        yield
    except ValueError as error:
        raise CommandError(str(error)) from None
    except OSError as error:
        raise CommandError(f"Cannot write {error.filename or 'the file'}: {error.strerror}.") from None


@contextmanager
def watching(task: str, stderr: OutputWrapper, *, percent: bool = False) -> Iterator[Progress]:
    """Show progress as a bar on a terminal, or as a few lines in a log."""
    if not stderr.isatty():
        logged = 0

        def log(done: int, total: int) -> None:
            nonlocal logged
            if done and (step := done * LOGGED_STEPS // total) != logged:
                logged = step
                if step:
                    stderr.write(f"{task}: {done:,}{'%' if percent else f' of {total:,}'}")

        yield log
        return
    with rich.progress.Progress(console=Console(stderr=True), transient=True) as bar:
        line = bar.add_task(task, total=None)
        yield lambda done, total: bar.update(line, completed=done, total=total)


@contextmanager
def watching_if_slow(task: str, stderr: OutputWrapper) -> Iterator[Callable[[float], None]]:
    """The same for work that is usually quick, given the share of it that is done."""
    started, show = time.monotonic(), None

    def advance(share: float) -> None:
        nonlocal show
        if time.monotonic() - started > SLOW_SECONDS:
            show = show or stack.enter_context(watching(task, stderr, percent=True))
            show(int(100 * share), 100)

    with ExitStack() as stack:
        yield advance


def print_json(result: Any, stdout: OutputWrapper) -> None:
    stdout.write(json.dumps(result, default=asdict, allow_nan=False))


def print_tables(tables: Iterable[TitledTable], stdout: OutputWrapper, *, no_color: bool) -> None:
    stdout.ending = ""
    console = Console(file=cast(IO[str], stdout), no_color=no_color or None, markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 500  # so that nothing is wrapped in a file
    for title, header, rows, note in tables:
        columns = [
            rich.table.Column(name, justify="right" if place else "left", overflow="fold")
            for place, name in enumerate(header)
        ]
        table = rich.table.Table(*columns, box=box.SIMPLE_HEAD)
        for row in rows:
            table.add_row(*row)
        console.print(title, style="bold")
        console.print(table)
        if note:
            console.print(note, width=NOTE_WIDTH, end="\n\n")
