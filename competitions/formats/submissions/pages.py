"""What a tournament with a test set puts on the shared pages."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.http import HttpRequest

from competitions.models import Scope
from competitions.people.access import Access
from scoring.mechanism import Mechanism
from scoring.metrics import BRIER

from ..pages import PUBLISH, RESOLVE, WAIT, WRITE, Pages, Tab, ToDo
from . import data_files
from .deadline import why_not_extended
from .rescoring import last_rescored
from .rounds import next_round, released_count
from .scores import score_texts
from .settings import OWN_DEFAULTS
from .solutions import has_solution, row_counts, solution_of, targets_text
from .words import WORDS


class SubmissionsPages(Pages):
    folder = "submissions"
    words = WORDS
    form_fields = tuple(OWN_DEFAULTS)
    unasked_at_first = ("final_scope",)

    entering_tab = Tab("Submit", "submit")
    console_tab = Tab("Test set", "solution")
    more_console_tabs = (
        Tab("Baselines", "baselines"),
        Tab("Submissions", "submission_log"),
        Tab("Deadline", "deadline"),
    )

    def shows_entering_tab(self, access: Access) -> bool:
        return access.is_member

    def overview(self, request: HttpRequest, access: Access) -> dict[str, Any]:
        next_close = None if self.tournament.is_past_deadline else self.tournament.closes_at
        return data_facts(access) | {"next_close": next_close}

    def next_steps(self) -> list[ToDo]:
        solution, publish = self.address("solution"), self.address("publish")
        if not has_solution(self.tournament):
            return [ToDo("write", WRITE, "Upload the solution", "Choose the file", solution)]
        if not self.tournament.is_past_deadline:
            text = "Entrants are submitting"
            return [ToDo("wait", WAIT, text, "See who has submitted", self.address("roster"))]
        return self._deadline_steps() + self._publishing_steps(solution, publish)

    def _deadline_steps(self) -> list[ToDo]:
        if next_round(self.tournament):
            return [
                ToDo("release", RESOLVE, "Release this round's targets", "Go on", self.address("deadline"))
            ]
        if why_not_extended(self.tournament):
            return []
        text = "Open the private board, or extend the deadline"
        return [ToDo("open", RESOLVE, text, "Choose which", self.address("deadline"))]

    def _publishing_steps(self, solution: str, publish: str) -> list[ToDo]:
        rows = row_counts(solution_of(self.tournament))
        if not rows["blank"]:
            text = "Every target is in. Publish the winners"
            return [ToDo("publish", PUBLISH, text, "Review and publish", publish)]
        text = f"Fill in the blank private targets: {rows['blank']:,} of {rows['blank'] + rows['private']:,}"
        fill_in = ToDo("resolve", RESOLVE, text, "Upload the solution again", solution)
        leave = ToDo("publish", RESOLVE, "Or leave those rows unscored", "Review and publish", publish)
        return [fill_in, leave] if rows["private"] else [fill_in]

    def only_mechanism(self, scope: str) -> str | None:
        alone = self._is_of_best_scores(scope) or self.tournament.test_set.metric != BRIER
        return "standard" if alone else None

    def row_fields(self, scope: str) -> tuple[str, ...]:
        return ("submissions", "last_submitted_at") if self._is_of_best_scores(scope) else ()

    def mechanism(self, name: str) -> Mechanism:
        """Under any metric but `brier`, the standard rule goes by the metric's name."""
        usual, metric = super().mechanism(name), self.tournament.test_set.ranked_by
        if name != "standard" or metric.name == BRIER:
            return replace(usual, summary=WORDS.reword(usual.summary), meaning=WORDS.reword(usual.meaning))
        return replace(
            usual,
            title=metric.title,
            summary=f"The {'highest' if metric.higher_wins else 'lowest'} score wins.",
            meaning=f"The metric is {metric.title}.",
            score_label=metric.title,
            higher_wins=metric.higher_wins,
        )

    def how_it_works(self, mechanism: str) -> str:
        under_brier = self.tournament.test_set.metric == BRIER
        return super().how_it_works(mechanism) if under_brier else self.address("rules")

    def score_texts(self, mechanism: Mechanism, scores: Iterable[float]) -> dict[float, str]:
        """With more digits than usual, because scores over many rows lie close together."""
        if mechanism.lottery:
            return super().score_texts(mechanism, scores)
        return score_texts(self.tournament.test_set.ranked_by, scores)

    def _is_of_best_scores(self, scope: str) -> bool:
        return scope == Scope.PUBLIC and not self.tournament.test_set.released_id


def data_facts(access: Access) -> dict[str, Any]:
    """The context for `parts/data.html`."""
    solution = solution_of(access.tournament) if has_solution(access.tournament) else None
    allowed = data_files.may_download(access)
    files = list(data_files.data_files(access)) if allowed else []
    return {
        "row_count": len(solution.ids) if solution else 0,
        "scores_at_once": bool(solution and len(solution.scored.rows["public"])),
        "shape": solution.shape if solution else None,
        "targets": targets_text(solution) if solution else "",
        "rescored_at": last_rescored(access.tournament),
        "released": released_count(access.tournament),
        "may_download": allowed,
        "files": files,
        "files_are_changing": any(each.state == each.State.CHECKING for each in files),
    }
