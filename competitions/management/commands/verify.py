from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from django.core.management.base import BaseCommand, CommandError

from competitions.tables.problems import printable
from scoring.results import Bundle, Invalid, Receipt, limits, verify


class Command(BaseCommand):
    help = "Recompute a published result from its bundle, with no database or network."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bundle", type=Path, help="the zip file from a results page")
        parser.add_argument("--receipt", type=Path, metavar="FILE", help="also check a receipt from sealing")
        parser.add_argument(
            "--earlier",
            type=Path,
            action="append",
            default=[],
            metavar="BUNDLE",
            help="also check a version that this one corrects, and say what changed (may be repeated)",
        )
        parser.add_argument("--entrant", type=int, metavar="N", help="list this entrant's forecasts and rank")
        parser.add_argument(
            "--beacon-key", metavar="HEX", help="trust this chain's key besides drand quicknet's"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        with ExitStack() as files:  # a test set's finals are read from its bundle one at a time
            self._verify(files, options)

    def _verify(self, files: ExitStack, options: dict[str, Any]) -> None:
        try:
            bundle = Bundle.from_bytes(_open(files, options["bundle"], limits.BUNDLE_BYTES))
            path = options["receipt"]
            receipt = Receipt.from_bytes(_open(files, path, limits.JSON_BYTES).read()) if path else None
            earlier = [_earlier_bundle(files, path) for path in options["earlier"]]
            verdict = verify(bundle, receipt, earlier=earlier, beacon_key=options["beacon_key"])
        except Invalid as error:
            raise CommandError(f"Not verified. {error}") from None
        except MemoryError:
            raise CommandError("There is not enough memory to check this bundle.") from None
        for finding in verdict.findings:
            self._say(finding)
        if not verdict.ok:
            raise CommandError(f"Not verified. {verdict.mismatch}")
        if options["entrant"] is not None:
            for line in _entrant_lines(bundle, options["entrant"]):
                self._say(line)
        if verdict.unchecked:
            self._say("This version is verified, but not the earlier winners. Add --earlier to check them.")
        else:
            self._say("Verified.")

    def _say(self, line: str) -> None:
        # A title can hold letters that the terminal's encoding lacks.
        encoding = getattr(self.stdout, "encoding", None) or "utf-8"
        self.stdout.write(line.encode(encoding, "backslashreplace").decode(encoding))


def _open(files: ExitStack, path: Path, most_bytes: int) -> IO[bytes]:
    try:
        if not path.is_file():
            raise CommandError(
                f"There is no file at {path}." + " Give the zip, not a folder." * path.is_dir()
            )
        if path.stat().st_size > most_bytes:
            raise CommandError(f"{path} is too large: the limit is {most_bytes // limits.MEGABYTE:,} MB.")
        return files.enter_context(path.open("rb"))
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.") from None


def _earlier_bundle(files: ExitStack, path: Path) -> Bundle:
    try:
        return Bundle.from_bytes(_open(files, path, limits.BUNDLE_BYTES))
    except Invalid as error:
        raise Invalid(f"In {path}: {error}") from None


def _entrant_lines(bundle: Bundle, entrant: int) -> Iterator[str]:
    inputs = bundle.seal.inputs
    column = inputs.table.column(entrant)
    if column is None:
        raise CommandError(f"The result is verified, but entrant {entrant} is not in it.")
    rank = bundle.board[1, column]
    yield f"Entrant {entrant} is {f'ranked {rank}' if rank else 'unranked'} on the board, and forecast:"
    for line in inputs.terms.subject.entrant_lines(inputs.table, entrant):
        yield printable(f"  {line}")
