"""The comments that await the hosts. Their buttons in every thread post here too."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from ...core.errors import Conflict, Invalid, Refusal
from ...discussion import moderation
from ...discussion.reading import Reader, find_comment, unread_comments, waiting_comments, with_names
from ...discussion.threads import posts_of
from ...models import Comment
from ...people.access import Access
from ..discussion import POSTS_A_PAGE, posted_number, to_thread
from ..guards import host_page, refusals_as_messages
from ..responses import paged, show, typed


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def comments(request: HttpRequest, access: Access) -> HttpResponseBase:
    tournament = access.tournament
    if request.method == "POST":
        key = ""
        with refusals_as_messages(request):
            key = _act(request, access)
        if "thread" in request.POST:  # the form was in one
            return to_thread(access, posted_number(request, "question"), key)
        return redirect(request.get_full_path())
    shows_all = "unread" in request.GET
    listed = unread_comments(tournament) if shows_all else waiting_comments(tournament)
    page = paged(request, with_names(listed), POSTS_A_PAGE)
    shown = list(page)
    reader = Reader.of(access, Comment.objects.filter(pk__in=[each.pk for each in shown]))
    return show(
        request,
        access,
        "console/comments",
        page=page,
        posts=posts_of(reader, shown),
        shows_all=shows_all,
        muted=moderation.muted_entrants(tournament),
        locks=moderation.locked_threads(tournament),
    )


def _act(request: HttpRequest, access: Access) -> str:
    """Do what the button says. Returns the id of the comment to go back to, if any."""
    tournament, host, act = access.tournament, request.user, typed(request, "act")
    if act in ("lock", "unlock"):
        moderation.lock_thread(tournament, typed(request, "lock"), act == "lock", host=host)
        messages.success(request, "Locked." if act == "lock" else "Unlocked.", "saved")
    elif act in ("mute", "unmute"):
        number = posted_number(request, "entrant") or 0
        entrant = moderation.mute_entrant(tournament, number, act == "mute", host=host)
        messages.success(
            request, f"{entrant.name} {'is muted' if act == 'mute' else 'can comment'}.", "saved"
        )
    elif act == "approve all":
        _approve_all(request, access)
    else:
        comment, version = _as_read(access, typed(request, "comment"))
        if act == "clarify":
            text = typed(request, "clarification").replace("\r\n", "\n")
            moderation.answer_with_clarification(comment, text, host=host)
            messages.success(request, "Pinned the clarification, for everyone.", "saved")
            return ""
        if act in ("pin", "unpin"):
            moderation.pin_comment(comment, act == "pin", version=version, host=host)
        elif act in moderation.REVIEWS:
            moderation.review_comment(comment, act, version=version, host=host)
        else:
            raise Invalid("required", "Choose one of the buttons.")
        return comment.key
    return ""


def _approve_all(request: HttpRequest, access: Access) -> None:
    """Those on the host's page, less any that were edited, deleted or hidden after it was shown."""
    given, approved = request.POST.getlist("comment")[:POSTS_A_PAGE], 0
    for each in given:
        try:
            comment, version = _as_read(access, each)
            if comment.review != Comment.Review.HIDDEN:
                moderation.review_comment(
                    comment, Comment.Review.APPROVED, version=version, host=request.user
                )
                approved += 1
        except Refusal:
            continue
    changed = " The others changed after you read them." * (approved < len(given))
    messages.success(request, f"Approved {approved} of {len(given)}.{changed}", "saved")


def _as_read(access: Access, value: str) -> tuple[Comment, int | None]:
    """A form names a comment as ID.VERSION."""
    key, _, version = value.replace("\0", "").partition(".")
    try:
        comment = find_comment(access, key)[1]
    except Http404:
        raise Conflict("deleted", "That comment has been deleted.") from None
    return comment, int(version) if version.isdecimal() and len(version) < 10 else None
