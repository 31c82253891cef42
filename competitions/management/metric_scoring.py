"""`score --metric`: a test set's submissions, read one at a time and ranked against its solution."""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from django.core.management import CommandError
from django.core.management.base import OutputWrapper

from competitions.core.errors import Invalid
from competitions.formats.submissions.files.solution import SolutionFile, read_solution
from competitions.formats.submissions.files.submission import read_submission
from competitions.formats.submissions.solutions import stated_shape
from competitions.management.reading import refusal_text
from competitions.management.reporting import watching_if_slow
from competitions.tables.folders import NOT_ENTRANTS, list_folder, stem
from competitions.tables.problems import FileError, counted, listed, printable
from competitions.tables.source import ReadOptions, load
from scoring import metrics
from scoring.scores import Entry
from scoring.solution import Cells

STATED = ("classes", "yes", "id", "target")
WAYS_TO_SAY = {
    "columns": "--id HEADING or --target HEADING",
    "classes": "--classes 'A|B|C', or --range LOW HIGH",
    "yes": "--yes CLASS",
}


def add_metric_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a test set", "score SUBMISSIONS SOLUTION --metric NAME")
    group.add_argument(
        "--metric", choices=list(metrics.all_metrics()), help="Score submissions against a solution by this."
    )
    group.add_argument(
        "--classes", metavar="A|B|C", help="The classes, or grades in order (default: the solution's)."
    )
    group.add_argument("--yes", metavar="CLASS", help="Which of two named classes is Yes.")
    group.add_argument("--id", metavar="HEADING", help="The solution's column of ids.")
    group.add_argument("--target", metavar="HEADING", help="Its column of targets, or several as A|B.")


class Submissions:
    """The files that the command names. Those that are refused are in `refused`, once they have been read."""

    def __init__(self, options: Mapping[str, Any], stderr: OutputWrapper) -> None:
        if not options["questions"]:
            raise CommandError("--metric needs a solution: score SUBMISSIONS solution.csv --metric NAME")
        if options["column"]:
            raise CommandError("With --metric, name the solution's columns with --id and --target.")
        self.options, self.stderr, self.scope = options, stderr, options["only"] or "all"
        self.refused: list[FileError] = []
        columns = tuple((name, options[name]) for name in ("id", "target") if options[name])
        self.reading = ReadOptions(decimal=options["decimal"], encoding=options["encoding"], columns=columns)
        try:
            self.source = load(options["questions"])
            self.solution = self._read_solution()
            self.files = list_folder(options["forecasts"])
        except FileError as error:
            raise CommandError(refusal_text(error, WAYS_TO_SAY)) from None
        self.rows = len(self.solution.scored.rows[self.scope])
        if not self.rows:
            raise CommandError(
                f"There is nothing to score: no {options['only'] or 'scored'} row has a target."
            )

    def __iter__(self) -> Iterator[tuple[str, Cells]]:
        """Each accepted file's owner and predictions."""
        files, left_out, scored = self.files, [], 0
        uses = Counter(file.owner for file in files)
        with watching_if_slow("Reading", self.stderr) as progress:
            for done, (owner, path, read) in enumerate(files):
                progress(done / len(files))
                try:
                    is_other = files[1:] and (not owner or stem(path).casefold() in NOT_ENTRANTS)
                    if is_other or ((source := read()).data == self.source.data and files[1:]):
                        left_out.append(path)
                        continue
                    cells = read_submission(source, self.solution, self.reading)
                except FileError as error:
                    self.refused.append(error)
                    continue
                scored += 1
                yield owner if uses[owner] == 1 and owner else path, cells
        if left_out:
            self.stderr.write(printable(f"Left out, as not submissions: {listed(left_out)}."))
        if not scored:
            self.raise_refusals()
            raise CommandError(f"{self.options['forecasts']} holds no CSV or XLSX files of predictions.")

    def ranked(self) -> list[Entry]:
        scored = self.solution.scored
        keys = sorted(((scored.loss_key(cells, self.scope), name) for name, cells in self))
        ranks: dict[int, int] = {}
        return [
            Entry(name, ranks.setdefault(key, place), scored.score_of(key), self.rows)
            for place, (key, name) in enumerate(keys, 1)
        ]

    def raise_refusals(self) -> None:
        if self.refused:
            texts = (refusal_text(error, WAYS_TO_SAY) for error in self.refused)
            raise CommandError(
                "\n".join([f"Refused, and not ranked: {counted(len(self.refused), 'file')}.", *texts])
            )

    def _read_solution(self) -> SolutionFile:
        metric, (lower, upper) = self.options["metric"], self.options["range"] or ("", "")
        try:
            shape = stated_shape(self.options["classes"] or "", lower, upper, metric)
        except Invalid as refusal:
            raise CommandError(refusal.message) from None
        yes = self.options["yes"] or ""
        solution = read_solution(self.source, shape, self.reading, (), metric, yes, offline=True)
        if solution.has_several_targets:
            note = f"The score is the mean over the targets {listed(solution.headings[1:])}."
            self.stderr.write(printable(f"{note} To choose among them, add --target HEADING."))
        return solution
