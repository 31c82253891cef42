"""Rank a tournament from its files, with no database."""

import io
import json
import os
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from django.core.management import BaseCommand, CommandError
from rich.cells import cell_len

import scoring
from competitions.formats.submissions.scores import score_texts
from competitions.management import reading
from competitions.management.metric_scoring import STATED, Submissions, add_metric_arguments
from competitions.management.misses import missed_rule_notes
from competitions.management.reporting import plain_errors
from competitions.tables.problems import counted, printable
from competitions.tables.writing import BYTE_ORDER_MARK, write_csv
from scoring import metrics, registry
from scoring.grid import MISSED
from scoring.lab.topics import with_found_topics
from scoring.mechanism import Mechanism
from scoring.scores import Entry
from scoring.sheet import Sheet
from scoring.solution import ScoredSolution

ROWS_ON_A_TERMINAL = 50  # More would scroll the winner out of sight.
GPU_CELLS = 50_000_000  # A smaller sheet is scored on the CPU before CUDA would have started.


class Look(NamedTuple):
    """How a table is headed, and how it shows a score."""

    title: str
    scored: str
    higher_wins: bool
    label: str
    text_of: Callable[[float], str]


class Command(BaseCommand):
    help = "Ranks forecasts, or submissions to a test set. It needs no database and saves nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        reading.add_reading_arguments(parser)
        parser.add_argument(
            "--mechanism",
            choices=list(registry.mechanisms()),
            help=f"(default: {registry.RECOMMENDED}, or standard with --metric)",
        )
        reading.add_scoring_arguments(parser)
        reading.add_topics_argument(parser)
        parser.add_argument(
            "--only", choices=("public", "private"), help="Score just these questions or rows (default: all)."
        )
        parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N (default: auto).")
        parser.add_argument("--format", choices=("table", "csv", "json"), default="table")
        add_metric_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        self.stderr.style_func = None  # Notes are not errors, so they are not red.
        if options["metric"]:
            self._score_submissions(options)
        elif stated := [name for name in STATED if options[name]]:
            raise CommandError(f"--{stated[0]} is for a test set, and needs --metric.")
        else:
            self._score_forecasts(options)

    def _score_submissions(self, options: dict[str, Any]) -> None:
        metric, given = metrics.get(options["metric"]), reading.scoring_options(options)
        mechanism = registry.get(options["mechanism"] or "standard")
        if mechanism.name != "standard" and metric.name != metrics.BRIER:
            raise CommandError(f"{mechanism.title} can use only --metric brier.")
        if options["find_topics"] is not None:
            raise CommandError("--find-topics is for questions, and cannot go with --metric.")
        files = Submissions(options, self.stderr)
        scored, about = files.solution.scored, {"mechanism": mechanism.name, "metric": metric.name}
        if isinstance(scored, ScoredSolution) and mechanism.name != "standard":
            places = scored.cells_of(files.scope)
            names, cells = zip(*((name, each[places]) for name, each in files), strict=True)
            sheet = scored.sheet(files.scope, np.column_stack(cells), np.zeros(len(names), bool))
            entries = replace(_score(sheet, mechanism, options["device"], given), entrants=names).entries()
            look = _look_of(mechanism.under(given), counted(files.rows, "row"))
        else:
            for name in given:
                self.stderr.write(f"{reading.flag(name)} has no effect on {metric.name}.")
            entries = files.ranked()
            texts = score_texts(metric, [each.score for each in entries if each.score is not None])
            look = Look(
                metric.title, counted(files.rows, "row"), metric.higher_wins, "Score", texts.__getitem__
            )
        self._print(entries, options["format"], look, about)
        files.raise_refusals()

    def _score_forecasts(self, options: dict[str, Any]) -> None:
        mechanism = registry.get(options["mechanism"] or registry.RECOMMENDED)
        given = reading.scoring_options(options)
        topics = reading.topics_to_find(options, [mechanism.name], self.stderr)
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
        if topics:
            sheet = with_found_topics(sheet, topics, given.get("min_coverage", 0))
            given["by_topic"] = True
            self.stderr.write(_topics_note(sheet))
        scores = _score(sheet, mechanism, options["device"], given)
        entries = replace(scores, entrants=files.labels).entries()
        unresolved = sum(spec.outcome is None and private in (None, spec.private) for spec in files.questions)
        for note in _notes(scores, given, unresolved) + missed_rule_notes(sheet, scores, files.labels, given):
            self.stderr.write(note)
        look = _look_of(mechanism.under(given), counted(len(sheet.questions), "question"))
        self._print(entries, options["format"], look, {"mechanism": mechanism.name})

    def _print(self, entries: list[Entry], output_format: str, look: Look, about: dict[str, str]) -> None:
        _prepare_standard_output(output_format)
        try:
            if output_format == "table":
                self._print_table(entries, look)
            else:
                self.stdout.write(_csv(entries) if output_format == "csv" else _json(entries, about))
            self.stdout.flush()
        except BrokenPipeError:  # as after `| head`; Python would complain again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def _print_table(self, entries: list[Entry], look: Look) -> None:
        shown = entries[:ROWS_ON_A_TERMINAL] if self.stdout.isatty() else entries
        self.stdout.write(_table(shown, look))
        if len(shown) < len(entries):
            self.stderr.write(
                f"These are the first {len(shown)} of {len(entries):,}. --format csv lists all."
            )


def _look_of(mechanism: Mechanism, scored: str) -> Look:
    return Look(mechanism.title, scored, mechanism.higher_wins, mechanism.score_label, mechanism.format_score)


def _score(sheet: Sheet, mechanism: Mechanism, device: str, options: dict[str, Any]) -> scoring.Scores:
    if (sheet.forecasts == MISSED).all():
        raise CommandError("There is nothing to score: no forecast on a resolved question was made in time.")
    if device == "auto" and sheet.forecasts.size < GPU_CELLS:
        device = "cpu"
    try:
        return scoring.score_sheet(sheet, mechanism.name, device=device, **options)
    except scoring.Refused as refusal:
        hint = (
            ""
            if mechanism.name == "standard" or options.get("rule") == "log"
            else " Try --mechanism standard."
        )
        raise CommandError(f"{refusal}{hint}") from None
    except ValueError as error:  # a device that is not there
        raise CommandError(str(error)) from None


def _topics_note(sheet: Sheet) -> str:
    sizes = sorted(Counter(question.topic for question in sheet.questions).values(), reverse=True)
    return f"Found {counted(len(sizes), 'topic')}. Questions in each: {', '.join(map(str, sizes))}."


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


def _json(entries: list[Entry], about: dict[str, str]) -> str:
    rows = [entry._asdict() for entry in entries]
    return json.dumps({**about, "entries": rows}, allow_nan=False)


def _csv(entries: list[Entry]) -> str:
    # To the next program in a pipe, the mark would be part of the first heading.
    return "".join(write_csv(Entry._fields, entries)).removeprefix(BYTE_ORDER_MARK)


def _table(entries: list[Entry], look: Look) -> str:
    """Laid out here, since rich takes a second for every few thousand rows."""
    rows = [("Rank", "Forecaster", look.label, "Answered")] + [
        (
            str(rank or "guest"),
            printable(label),
            "" if score is None else look.text_of(score),
            str(count),
        )
        for label, rank, score, count in entries
    ]
    ranks, names, scores, counts = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    header, *lines = (
        f"{rank:>{ranks}}   {name}{' ' * (names - cell_len(name))}   {score:>{scores}}   {count:>{counts}}"
        for rank, name, score, count in rows
    )
    better = "higher" if look.higher_wins else "lower"
    title = f"{look.title}, {look.scored}: {better} is better"
    return "\n".join([title, "", header, "─" * len(header), *lines])
