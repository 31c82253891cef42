"""Test the mechanisms on a tournament's own data, with no database."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, astuple
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from competitions.management import experiment_tables, reading, reporting
from competitions.tables.writing import BYTE_ORDER_MARK, write_csv
from scoring import registry
from scoring.lab.crowd_evaluation import evaluate_crowd
from scoring.lab.evaluation import Evaluation, Result, evaluate

CSV_FIELDS = (
    *("mechanism", "label", "entrants", "train", "splits"),
    *("pearson", "spearman", "winner_loss", "average_loss"),
    *(f"{name}_gap_{part}" for name in ("pearson", "spearman") for part in ("mean", "spread", "ahead")),
    *(f"chosen_k_p{percent}" for percent in (5, 25, 50, 75, 95)),
)


class Command(BaseCommand):
    help = (
        "Scores random sets of questions, and measures how well each mechanism predicts "
        "the entrants' loss on other questions. It needs no database."
    )
    requires_system_checks = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        # --k and --learner replace the scoring flags of those names, so as to take lists.
        return super().create_parser(prog_name, subcommand, conflict_handler="resolve", **kwargs)

    def add_arguments(self, parser: ArgumentParser) -> None:
        reading.add_reading_arguments(parser)
        add = parser.add_argument
        add(
            "--crowd",
            action="store_true",
            help="Test the crowd's forecast instead, against the median, the mean and WOMAC's panel. "
            "It learns from 3, 10 and 100 questions, or at most two thirds of them, and holds out the rest.",
        )
        add("--train", type=_counts, default=[], metavar="M,M", help="Training sizes (default: 5,10,...,40).")
        add("--test", type=int, help="Held-out questions (default: 10, or a third of them if that is fewer).")
        add("--splits", type=int, default=150, help="Random splits at each size (default: 150).")
        add("--seed", type=int, default=0, help="(default: 0)")
        add(
            "--mechanism",
            type=_words,
            default=list(registry.COMPARED),
            metavar="NAME,NAME",
            help=f"What to compare with standard, from {', '.join(registry.mechanisms())} "
            f"(default: {','.join(registry.COMPARED)}).",
        )
        reading.add_scoring_arguments(parser)
        reading.add_topics_argument(parser)
        add("--k", dest="ks", type=_words, default=[], metavar="K,K", help="Panel shares, such as 0.05,auto.")
        learners = ", ".join(registry.all_options()["learner"].choices)
        add("--learner", dest="learners", type=_words, default=[], metavar="NAME,NAME", help=f"{learners}.")
        add("--entrants", type=_counts, default=[], metavar="N,N", help="Field sizes, drawn for each split.")
        reporting.add_plot_argument(parser)
        add("--format", choices=("table", "csv", "json"), default="table")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stderr.style_func = None  # Progress is not an error, so it is not red.
        given = reading.scoring_options(options)
        if options["crowd"]:
            return self._crowd(given, options)
        files = reading.read_from_arguments(options, self.stderr)
        with reporting.plain_errors(), reporting.watching("Splits", self.stderr) as progress:
            found = evaluate(
                files.sheet(),
                **{name: options[name] for name in ("train", "test", "splits", "seed", "ks", "learners")},
                mechanisms=options["mechanism"],
                field_sizes=options["entrants"],
                find_topics=reading.topics_to_find(options, options["mechanism"], self.stderr),
                options=given,
                progress=progress,
            )
        for note in _unused_flags(given, options):
            self.stderr.write(note)
        if (fewest := min(result.splits for result in found.results)) < found.splits:
            self.stderr.write(
                f"Some splits left too few entrants to compare: one row rests on {fewest} of {found.splits}."
            )
        self._print(found, options)
        if options["plot"]:
            from competitions.management import experiment_plots

            with reporting.plain_errors():
                experiment_plots.save(experiment_plots.evaluation(found), options["plot"])

    def _crowd(self, given: dict[str, Any], options: dict[str, Any]) -> None:
        others = {"plot": "plot", "entrants": "entrants", "learner": "learners", "find_topics": "find_topics"}
        unused = [name for name, dest in others.items() if options[dest]]
        unused += ["mechanism"] * (options["mechanism"] != list(registry.COMPARED))
        if unused := [*unused, *sorted(given.keys() - {"min_panel", "checkpoints"})]:
            raise CommandError(f"--crowd cannot go with {' or '.join(map(reading.flag, unused))}.")
        if options["ks"][1:]:
            raise CommandError("With --crowd, give --k one number.")
        files = reading.read_from_arguments(options, self.stderr)
        with reporting.plain_errors(), reporting.watching("Splits", self.stderr) as progress:
            found = evaluate_crowd(
                files.sheet(),
                **{name: options[name] for name in ("train", "test", "splits", "seed")},
                options=given | {"k": next(iter(options["ks"]), None)},
                progress=progress,
            )
        if options["format"] == "json":
            reporting.print_json(found, self.stdout)
        elif options["format"] == "csv":
            self._print_csv(list(vars(found.results[0])), map(astuple, found.results))
        else:
            reporting.print_tables(
                [experiment_tables.crowd(found)], self.stdout, no_color=options["no_color"]
            )

    def _print_csv(self, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        self.stdout.write("".join(write_csv(header, rows)).removeprefix(BYTE_ORDER_MARK))

    def _print(self, found: Evaluation, options: dict[str, Any]) -> None:
        if options["format"] == "json":
            reporting.print_json(found, self.stdout)
        elif options["format"] == "csv":
            rows = ([flat.get(name) for name in CSV_FIELDS] for flat in map(dict, map(_flat, found.results)))
            self._print_csv(CSV_FIELDS, rows)
        else:
            self.stdout.write(f"{found.verdict.sentence}\n\n")
            tables = experiment_tables.evaluation(found)
            reporting.print_tables(tables, self.stdout, no_color=options["no_color"])


def _unused_flags(given: dict[str, Any], options: dict[str, Any]) -> list[str]:
    swept = [name for name in ("k", "learner") if options[f"{name}s"]]
    compared = list(dict.fromkeys(["standard", *options["mechanism"]]))
    used = {option.name for name in compared for option in registry.get(name).options} | {"checkpoints"}
    return [
        f"{reading.flag(name)} has no effect on {' or '.join(compared)}."
        for name in (*given, *swept)
        if name not in used
    ]


def _flat(result: Result) -> Iterator[tuple[str, Any]]:
    for name, value in asdict(result).items():
        if isinstance(value, dict):
            yield from ((f"{name}_{part}", number) for part, number in value.items())
        else:
            yield name, value


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def _counts(text: str) -> list[int]:
    try:
        return [int(word) for word in text.split(",")]
    except ValueError:
        raise ArgumentTypeError("give whole numbers with commas between, such as 5,10,20.") from None
