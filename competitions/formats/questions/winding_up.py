"""What “Finish” does about the questions that have not ended. For hosts alone."""

from collections.abc import Iterator

from competitions.core.errors import Fault
from competitions.models import Question, Tournament, User
from competitions.publishing.checklist import NAMED
from competitions.tables.problems import counted

from .checklist import QuestionsChecklist
from .files.outcomes import NOW, OutcomeRow
from .resolutions import resolve_questions

NO_OUTCOME = "The tournament finished before this question had an outcome."


class QuestionsWindingUp:
    def __init__(self, tournament: Tournament) -> None:
        self.tournament, self.checklist = tournament, QuestionsChecklist(tournament)

    def obstacles(self) -> Iterator[Fault]:
        deciding, which = self.tournament.questions.all(), "question"
        if self.tournament.final_scope == Tournament.FinalScope.PRIVATE:
            deciding, which = deciding.filter(private=True), "private question"
        resolved = deciding.filter(resolution__annulled=False) | deciding.exclude(hosts_only_outcome="")
        if not resolved.exists():
            message = f"No {which} has an outcome yet, so there is nothing to rank people by."
            yield Fault("questions", "no_outcomes", message)

    def notes(self) -> Iterator[Fault]:
        if listed := self.checklist.without_outcome:
            what = "with no outcome will be annulled, and count for nobody"
            yield _note("annuls_questions", listed, what)
        if listed := self.checklist.hosts_only:
            what = "whose outcome only hosts know will be resolved now, with that outcome"
            yield _note("resolves_questions", listed, what)
        if listed := self.checklist.unopened:
            what = "that never opened will be left out, and stay in draft for hosts to read or copy"
            yield _note("leaves_out_questions", listed, what)

    def carry_out(self, host: User) -> None:
        checklist = self.checklist
        annulled = [OutcomeRow(q.key, None, True, None, NO_OUTCOME, 0) for q in checklist.without_outcome]
        held = [OutcomeRow(q.key, q.hosts_only_outcome, False, NOW, None, 0) for q in checklist.hosts_only]
        self.tournament.questions.filter(pk__in=[q.pk for q in checklist.unopened]).update(draft=True)
        resolve_questions(self.tournament, annulled + held, host=host, confirmed=True)


def _note(code: str, questions: list[Question], what: str) -> Fault:
    titles = ", ".join(f"“{question.title}”" for question in questions[:NAMED])
    more = f" and {len(questions) - NAMED:,} more" if questions[NAMED:] else ""
    return Fault("questions", code, f"{counted(len(questions), 'question')} {what}: {titles}{more}.")
