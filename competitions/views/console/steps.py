"""Where a host has got to, and what needs them now."""

from dataclasses import replace

from ...discussion.reading import waiting_comments
from ...formats.base import pages_of
from ...formats.pages import DONE, INVITE, PUBLISH, RESOLVE, WAIT, WRITE, ToDo
from ...jobs.runs import unfinished_run
from ...models import Entrant, Run, Tournament
from ...people.access import NOT_A_HOST, Access, needs_invitation
from ...people.entry import is_too_late_to_enter
from ...proposals.reading import FOR_HOSTS_TO_DECIDE
from ...publishing.checklist import Checklist
from ...publishing.finish import may_finish
from ...tables.problems import counted

Stage = Tournament.Stage


def to_do(access: Access) -> list[ToDo]:
    """What a host has to do, most pressing first. The last is the next step, until the result is out."""
    tournament, pages, found = access.tournament, pages_of(access.tournament), []

    def add(code: str, step: int, text: str, action: str, route: str) -> None:
        found.append(ToDo(code, step, text, action, pages.address(route)))

    if Checklist(tournament).scoring == "failed":
        add("scoring-failed", RESOLVE, "Scoring has failed", "See why, and retry", "runs")
    if unread := waiting_comments(tournament).count():
        add("comments", WAIT, f"Answer or approve {counted(unread, 'comment')}", "Read them", "moderate")
    if tournament.stage == Stage.PUBLISHED:
        return found
    if unfinished_run(tournament, Run.Kind.FINISH):
        add("finishing", PUBLISH, "The result is on its way", "See how far it has got", "finish")
        return found
    if tournament.stage != Stage.RUNNING:
        add("publish", PUBLISH, "Finish publishing the result", "Go on", "publish")
        return found
    waiting = tournament.entrants.filter(status=Entrant.Status.PENDING).count()
    if waiting and not is_too_late_to_enter(tournament):
        add("approve", INVITE, f"Let in {counted(waiting, 'entrant')} who asked to join", "See who", "roster")
    if proposed := tournament.proposals.filter(FOR_HOSTS_TO_DECIDE).count():
        text = f"Accept or decline {counted(proposed, 'proposed question')}"
        add("proposals", WRITE, text, "See the proposals", "review_proposals")
    steps = pages.next_steps()
    if steps[0].step == WAIT and not tournament.entrants.filter(NOT_A_HOST).exists():
        needs_link = needs_invitation(tournament) or tournament.visibility == "members"
        add(
            "invite", INVITE, "Invite your entrants", "Get the link", "invitations" if needs_link else "share"
        )
        return found
    if may_finish(tournament):
        long_way, short_way = pages.address("publish"), pages.address("finish")
        steps = [
            replace(step, action="Finish", address=short_way) if step.address == long_way else step
            for step in steps
        ]
    return found + steps


def steps_context(access: Access) -> dict[str, object]:
    """The context for `console/steps.html`."""
    found = to_do(access)
    current = DONE if access.tournament.stage == Stage.PUBLISHED else found[-1].step
    return {"to_do": found, "steps": pages_of(access.tournament).words.steps, "current_step": current}
