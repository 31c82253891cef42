"""Rank a tournament from its files, with no database."""

import io
import json
import os
import sys
from argparse import ArgumentParser
from dataclasses import replace
from typing import Any

from django.core.management import BaseCommand, CommandError
from rich.cells import cell_len

import scoring
from competitions.management import reading
from competitions.management.misses import missed_rule_notes
from competitions.management.reporting import plain_errors
from competitions.tables.problems import counted, printable
from competitions.tables.writing import BYTE_ORDER_MARK, write_csv
from scoring import registry
from scoring.grid import MISSED
from scoring.mechanism import Mechanism
from scoring.scores import Entry
from scoring.sheet import Sheet

ROWS_ON_A_TERMINAL = 50  # More would scroll the winner out of sight.
GPU_CELLS = 50_000_000  # A smaller sheet is scored on the CPU before CUDA would have started.


class Command(BaseCommand):
    help = "Ranks the entrants in a file of forecasts. It needs no database and saves nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        reading.add_reading_arguments(parser)
        parser.add_argument(
            "--mechanism",
            choices=list(registry.mechanisms()),
            default=registry.RECOMMENDED,
            help="(default: %(default)s)",
        )
        reading.add_scoring_arguments(parser)
        parser.add_argument(
            "--only", choices=("public", "private"), help="Score just these questions (default: all)."
        )
        parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N (default: auto).")
        parser.add_argument("--format", choices=("table", "csv", "json"), default="table")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stderr.style_func = None  # Notes are not errors, so they are not red.
        mechanism, given = registry.get(options["mechanism"]), reading.scoring_options(options)
        files = reading.read_from_arguments(options, self.stderr)
        private = options["only"] == "private" if options["only"] else None
        with plain_errors():
            sheet = files.sheet(private=private)
        if not sheet.questions:
            kind = f"{options['only']} " if options["only"] else ""
            way_out = (
                "" if options["questions"] else " Give a file of questions, or --column outcome=HEADING."
            )
            raise CommandError(f"There is nothing to score: no {kind}question has an outcome.{way_out}")
        scores = _score(sheet, mechanism, options["device"], given)
        entries = replace(scores, entrants=files.labels).entries()
        unresolved = sum(spec.outcome is None and private in (None, spec.private) for spec in files.questions)
        for note in _notes(scores, given, unresolved) + missed_rule_notes(sheet, scores, files.labels, given):
            self.stderr.write(note)
        _prepare_standard_output(options["format"])
        try:
            if options["format"] == "table":
                self._print_table(entries, mechanism, len(sheet.questions))
            else:
                self.stdout.write(_csv(entries) if options["format"] == "csv" else _json(entries, mechanism))
            self.stdout.flush()
        except BrokenPipeError:  # as after `| head`; Python would complain again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def _print_table(self, entries: list[Entry], mechanism: Mechanism, questions: int) -> None:
        shown = entries[:ROWS_ON_A_TERMINAL] if self.stdout.isatty() else entries
        self.stdout.write(_table(shown, mechanism, questions))
        if len(shown) < len(entries):
            self.stderr.write(
                f"These are the first {len(shown)} of {len(entries):,}. --format csv lists all."
            )


def _score(sheet: Sheet, mechanism: Mechanism, device: str, options: dict[str, Any]) -> scoring.Scores:
    if (sheet.forecasts == MISSED).all():
        raise CommandError("There is nothing to score: no forecast on a resolved question was made in time.")
    if device == "auto" and sheet.forecasts.size < GPU_CELLS:
        device = "cpu"
    try:
        return scoring.score_sheet(sheet, mechanism.name, device=device, **options)
    except scoring.Refused as refusal:
        hint = "" if mechanism.name == "standard" else " Try --mechanism standard."
        raise CommandError(f"{refusal}{hint}") from None
    except ValueError as error:  # a device that is not there
        raise CommandError(str(error)) from None


def _notes(scores: scoring.Scores, given: dict[str, Any], unresolved: int) -> list[str]:
    notes = [
        f"{reading.flag(name)} has no effect on {scores.mechanism}."
        for name in given
        if name not in (*scores.options, "checkpoints")
    ]
    if account := scores.workings and scores.workings.account():
        notes.append(account)
    if given.get("k") == "auto" and scores.options.get("k", "auto") != "auto":
        notes.append(f"--k auto chose {scores.options['k']}.")
    if unresolved:
        notes.append(f"Not scored: {counted(unresolved, 'question')}, unresolved or annulled.")
    if absent := int((scores.answered == 0).sum()):
        notes.append(
            f"Not listed: {counted(absent, 'entrant')} with no standing forecast on a scored question."
        )
    if guests := int(scores.guests.sum()):
        notes.append(f"Not ranked: {counted(guests, 'guest')} below --min-coverage.")
    return notes


def _prepare_standard_output(output_format: str) -> None:
    """Set standard output's encoding, since a name may have letters that the terminal's lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        if output_format == "csv":
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        else:
            sys.stdout.reconfigure(errors="backslashreplace")


def _json(entries: list[Entry], mechanism: Mechanism) -> str:
    rows = [entry._asdict() for entry in entries]
    return json.dumps({"mechanism": mechanism.name, "entries": rows}, allow_nan=False)


def _csv(entries: list[Entry]) -> str:
    # To the next program in a pipe, the mark would be part of the first heading.
    return "".join(write_csv(Entry._fields, entries)).removeprefix(BYTE_ORDER_MARK)


def _table(entries: list[Entry], mechanism: Mechanism, questions: int) -> str:
    """Laid out here, since rich takes a second for every few thousand rows."""
    rows = [("Rank", "Forecaster", mechanism.score_label, "Answered")] + [
        (
            str(rank or "guest"),
            printable(label),
            "" if score is None else mechanism.format_score(score),
            str(count),
        )
        for label, rank, score, count in entries
    ]
    ranks, names, scores, counts = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    header, *lines = (
        f"{rank:>{ranks}}   {name}{' ' * (names - cell_len(name))}   {score:>{scores}}   {count:>{counts}}"
        for rank, name, score, count in rows
    )
    better = "higher" if mechanism.higher_wins else "lower"
    title = f"{mechanism.title}, {counted(questions, 'question')}: {better} is better"
    return "\n".join([title, "", header, "─" * len(header), *lines])
