"""Where a host has got to, and what needs them now."""

from dataclasses import dataclass

from django.urls import reverse
from django.utils import timezone

from ...formats.questions.status import Status, forecasting_status
from ...models import Entrant, Tournament
from ...people.access import Access, needs_invitation
from ...publishing.checklist import Checklist
from ...tables.problems import counted

Stage = Tournament.Stage
WRITE, INVITE, WAIT, RESOLVE, PUBLISH, DONE = range(6)


@dataclass(frozen=True)
class ToDo:
    code: str
    step: int
    text: str
    action: str
    address: str


def to_do(access: Access) -> list[ToDo]:
    """The most pressing first. The last is the next step, unless the result is published."""
    tournament, found = access.tournament, []
    checklist, now = Checklist(tournament), timezone.now()

    def add(code: str, step: int, text: str, action: str, route: str, *arguments: int) -> None:
        address = reverse(f"competitions:{route}", args=[tournament.slug, *arguments])
        found.append(ToDo(code, step, text, action, address))

    if checklist.scoring == "failed":
        add("scoring-failed", RESOLVE, "Scoring has failed", "See why, and retry", "runs")
    if tournament.stage == Stage.PUBLISHED:
        return found
    if tournament.stage != Stage.RUNNING:
        add("publish", PUBLISH, "Finish publishing the result", "Go on", "publish")
        return found
    is_test_set = tournament.is_test_set
    waiting = tournament.entrants.filter(status=Entrant.Status.PENDING).count()
    if waiting and not (is_test_set and tournament.is_past_deadline):
        add("approve", INVITE, f"Let in {counted(waiting, 'entrant')} who asked to join", "See who", "roster")
    closed = [
        each for each in checklist.without_outcome if forecasting_status(each, tournament, now) != Status.OPEN
    ]
    is_running = (
        not tournament.is_past_deadline if is_test_set else bool(checklist.unresolved or checklist.unopened)
    )
    if is_test_set and not tournament.test_set.solution_id:
        add("write", WRITE, "Upload the solution", "Choose the file", "solution")
    elif not (is_test_set or checklist.has_questions):
        add("write", WRITE, "Write the first question", "Add a question", "new_question")
    elif closed:
        text = f"Enter the outcome of {counted(len(closed), 'closed question')}"
        add("resolve", RESOLVE, text, "Resolve the next", "resolve", closed[0].number)
    elif checklist.unopened and not checklist.unresolved:
        drafts = [each for each in checklist.unopened if each.draft]
        text = (
            f"Open or delete {counted(len(drafts), 'draft')}"
            if drafts
            else f"Wait for {counted(len(checklist.unopened), 'question')} to open, or delete to finish"
        )
        add("write", WRITE, text, "Edit the next", "edit_question", (drafts or checklist.unopened)[0].number)
    elif is_running and not tournament.entrants.exists():
        route = (
            "invitations" if needs_invitation(tournament) or tournament.visibility == "members" else "share"
        )
        add("invite", INVITE, "Invite your entrants", "Get the link", route)
    elif is_running and is_test_set:
        add("wait", WAIT, "Entrants are submitting", "See who has submitted", "roster")
    elif is_running:
        text = "Entrants are forecasting. Resolve each question once you know its outcome"
        add("wait", WAIT, text, "See who has answered", "roster")
    elif checklist.rows and (blank := checklist.rows["blank"]):
        text = f"Fill in the blank private targets: {blank:,} of {blank + checklist.rows['private']:,}"
        add("resolve", RESOLVE, text, "Upload the solution again", "solution")
        if checklist.rows["private"]:
            add("publish", RESOLVE, "Or leave those rows unscored", "Review and publish", "publish")
    else:
        text = f"Every {'target' if is_test_set else 'outcome'} is in. Publish the winners"
        add("publish", PUBLISH, text, "Review and publish", "publish")
    return found


def steps_context(access: Access) -> dict[str, object]:
    """For `console/steps.html`."""
    found, is_test_set = to_do(access), access.tournament.is_test_set
    names = [
        "Upload" if is_test_set else "Write",
        "Invite",
        "Submit" if is_test_set else "Forecast",
        "Score" if is_test_set else "Resolve",
        "Publish",
    ]
    current = DONE if access.tournament.stage == Stage.PUBLISHED else found[-1].step
    return {"to_do": found, "steps": names, "current_step": current}
