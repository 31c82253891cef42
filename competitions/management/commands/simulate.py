"""Play simulated tournaments, in which everyone's skill is known."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from competitions.management import experiment_tables as tables
from competitions.management import reading, reporting
from competitions.tables.writing import write_csv
from scoring import registry
from scoring.grid import SCALE
from scoring.lab import presets
from scoring.lab.running import check_between, generator
from scoring.lab.selection import questions_needed, select
from scoring.lab.strategies import strategy_gains
from scoring.lab.worlds import Simulated, World

TRIALS = 200
WORLD = {
    "entrants": "The size of the field",
    "questions": "Yes/no questions",
    "best_noise": "The standard deviation of the best entrant's errors",
    "worst_noise": "That of the worst entrant's",
    "herding": "The share of error variance that everyone has in common, from 0 to 1",
}
PARTS: dict[str, tuple[Callable[..., Any], Callable[[Any], reporting.TitledTable]]] = {
    "picks": (select, tables.picks),
    "questions": (questions_needed, tables.needs),
    "strategies": (strategy_gains, tables.gains),
}
UNUSED = {"picks": ("rank",), "questions": ("rank", "questions")}  # flags that a part does not read
# The arguments that each preset takes. Its function, table and plot share its name.
PRESETS = {
    "aldous": ("trials", "seed", "progress"),
    "outflanking": ("trials", "seed"),
    "three-forecasters": (),
    "growing-field": ("seed", "progress"),
}


class Command(BaseCommand):
    help = (
        "Plays simulated tournaments with known skill: who wins, how many questions each mechanism needs, "
        "and what strategies gain. It needs no database."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, mode = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
        for field in fields(World):
            text = f"{WORLD[field.name]} (default: {field.default})."
            add(reading.flag(field.name), type=type(field.default), help=text)
        add("--rank", type=int, help="The true rank that tries the strategies (default: any, at random).")
        add("--trials", type=int, help=f"Tournaments to play (default: {TRIALS}; presets play more).")
        add("--seed", type=int, help="(default: 0)")
        mode("--only", choices=PARTS, help="Run one of the three experiments.")
        mode("--preset", choices=PRESETS, help="Run a set piece from the literature instead.")
        mode("--save", type=Path, metavar="FOLDER", help="Write one tournament's two files instead.")
        reading.add_scoring_arguments(parser)
        reporting.add_plot_argument(parser)
        add("--format", choices=("table", "json"), default="table")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stderr.style_func = None  # Progress is not an error, so it is not red.
        with reporting.plain_errors():
            if options["save"]:
                _refuse_others(options, "--save", (*WORLD, "seed"))
                self._save(options["save"], _world(options).draw(generator(options["seed"] or 0, 0)))
            elif options["preset"]:
                _refuse_others(
                    options, f"--preset {options['preset']}", (*PRESETS[options["preset"]], "plot")
                )
                self._preset(options)
            else:
                self._experiments(options)

    def _experiments(self, options: dict[str, Any]) -> None:
        world, found = _world(options), {}
        common = {"trials": TRIALS, "options": reading.scoring_options(options)}
        common |= _given(options, "trials", "seed")
        if options["rank"] is not None:  # now, and not after the first two experiments
            check_between("The rank", options["rank"], 1, world.entrants)
        for name in _given(options, *UNUSED.get(options["only"], ())):
            self.stderr.write(f"{reading.flag(name)} has no effect with --only {options['only']}.")
        for name in [options["only"]] if options["only"] else PARTS:
            own = _given(options, "rank") if name == "strategies" else {}
            with reporting.watching(name.capitalize(), self.stderr) as progress:
                found[name] = PARTS[name][0](world, **common, **own, progress=progress)
        self._print(found, [PARTS[name][1](part) for name, part in found.items()], options)
        _plot("simulation", found, options)

    def _preset(self, options: dict[str, Any]) -> None:
        preset, name = options["preset"], options["preset"].replace("-", "_")
        with reporting.watching(preset.capitalize(), self.stderr) as progress:
            found = getattr(presets, name)(**_given({**options, "progress": progress}, *PRESETS[preset]))
        self._print({"preset": preset, "results": found}, [getattr(tables, name)(found)], options)
        _plot(name, found, options)

    def _print(
        self, found: dict[str, Any], shown: list[reporting.TitledTable], options: dict[str, Any]
    ) -> None:
        if options["format"] == "json":
            reporting.print_json({"simulated": True, **found}, self.stdout)
        else:
            reporting.print_tables(shown, self.stdout, no_color=options["no_color"])

    def _save(self, folder: Path, simulated: Simulated) -> None:
        files = {
            folder / "forecasts.csv": _forecasts(simulated),
            folder / "questions.csv": _questions(simulated),
        }
        if taken := [path for path in files if path.exists()]:
            raise CommandError(f"{taken[0]} already exists. Name another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for path, lines in files.items():
            with path.open("x", encoding="utf-8", newline="") as file:
                file.writelines(lines)
            self.stdout.write(str(path))


def _given(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: options[name] for name in names if options[name] is not None}


def _world(options: dict[str, Any]) -> World:
    return World(**_given(options, *WORLD))


def _refuse_others(options: dict[str, Any], mode: str, taken: tuple[str, ...]) -> None:
    given = _given(options, *WORLD, "rank", "trials", "seed", "plot", *registry.all_options())
    if unused := [reading.flag(name) for name in given if name not in taken]:
        raise CommandError(f"{mode} does not take {' or '.join(unused)}.")


def _plot(name: str, found: Any, options: dict[str, Any]) -> None:
    if options["plot"]:
        from competitions.management import experiment_plots

        experiment_plots.save(getattr(experiment_plots, name)(found), options["plot"])


def _questions(simulated: Simulated) -> Iterator[str]:
    rows = (
        (f"q{number}", f"Simulated question {number}", int(outcome), f"Simulated. True chance: {truth:.1%}.")
        for number, (truth, outcome) in enumerate(zip(simulated.truth, simulated.outcomes, strict=True), 1)
    )
    return write_csv(("question", "title", "outcome", "description"), rows)


def _forecasts(simulated: Simulated) -> Iterator[str]:
    """The simulated forecasts as CSV. Each entrant's name holds their true rank."""
    rows = (
        (f"simulated-{rank}", f"q{number}", units / SCALE)
        for rank, column in enumerate(simulated.sheet.forecasts.T, 1)
        for number, units in enumerate(column.tolist(), 1)
    )
    return write_csv(("forecaster", "question", "probability"), rows)
