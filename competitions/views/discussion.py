"""The tournament's thread, a question's, and the page on which one comment is answered or edited."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from ..core import limits
from ..core.errors import Forbidden
from ..discussion.moderation import locked_threads
from ..discussion.reading import Reader, find_comment
from ..discussion.threads import Conversation, latest_threads, posts_of
from ..discussion.writing import delete_comment, edit_comment, thread_name, why_not_write, write_comment
from ..models import Comment, Question
from ..people.access import Access
from .guards import NEEDS_ACCOUNT, refusals_as_messages, sign_in, tournament_page
from .responses import show, typed

POSTS_A_PAGE = 15
THREADS_LISTED = 10


@require_http_methods(["GET", "HEAD", "POST"])
@tournament_page
def discussion(request: HttpRequest, access: Access) -> HttpResponseBase:
    """The tournament's thread. Every thread's form for a new comment posts here."""
    if request.method != "POST":
        reader = Reader.of(access, access.tournament.comments.all())
        threads = latest_threads(reader, THREADS_LISTED)
        return show(
            request, access, "discussion/page", threads=threads, **thread_context(request, reader, None)
        )
    if turned_away := _turn_away(request, access):
        return turned_away
    number, key = posted_number(request, "question"), ""
    with refusals_as_messages(request):
        key = write_comment(access, typed(request, "text"), number=number).key
    return to_thread(access, number, key)


@require_http_methods(["GET", "HEAD", "POST"])
@tournament_page
def comment(request: HttpRequest, access: Access, comment_id: str) -> HttpResponseBase:
    if request.method == "POST" and (turned_away := _turn_away(request, access)):
        return turned_away
    try:
        reader, comment = find_comment(access, comment_id)
    except Http404:
        if not (words := typed(request, "text") or typed(request, "edited")):
            raise
        response = show(request, access, "discussion/gone", words=words)
        response.status_code = 404
        return response
    number = comment.question.number if comment.question else None
    if request.method != "POST":
        return show(
            request,
            access,
            "discussion/comment",
            post=posts_of(reader, [comment])[0],
            back=thread_path(access, number, comment.key),
            # An edit is judged as a new comment is, and one that was for the hosts stays so.
            edit_audience=reader.audience(reader.blank_comment(comment.question, comment)),
            **_writing_context(reader, comment.question, comment.parent or comment),
        )
    with refusals_as_messages(request):
        if "delete" in request.POST:
            delete_comment(access, comment.key)
            messages.success(request, "Deleted your comment.", "saved")
            return to_thread(access, number)
        if "edited" in request.POST:
            edit_comment(access, comment.key, typed(request, "edited"))
            return to_thread(access, number, comment.key)
        reply = write_comment(access, typed(request, "text"), number=number, reply_to=comment.key)
        return to_thread(access, number, reply.key)
    return redirect(request.path)


def thread_context(request: HttpRequest, reader: Reader, question: Question | None) -> dict[str, Any]:
    """The context for `discussion/thread.html`. With `?comment=ID`, it has the page that this is on."""
    conversation, page = Conversation(reader, question), request.GET.get("page")
    key = request.GET.get("comment", "")
    number = page or (conversation.place_of(key) // POSTS_A_PAGE + 1 if key.isalnum() else 1)
    return _writing_context(reader, question) | {
        "page": Paginator(conversation, POSTS_A_PAGE).get_page(number),
        "thread": thread_name(question),
        "locks": locked_threads(reader.tournament) if reader.access.is_host else [],
    }


def thread_path(access: Access, number: int | None, key: str = "") -> str:
    route, arguments = ("question", [number]) if number else ("discussion", [])
    path = reverse(f"competitions:{route}", args=[access.tournament.slug, *arguments])
    return f"{path}?comment={key}#comment-{key}" if key else path


def to_thread(access: Access, number: int | None, key: str = "") -> HttpResponseBase:
    return redirect(thread_path(access, number, key))


def posted_number(request: HttpRequest, name: str) -> int | None:
    text = typed(request, name)
    if text and not (text.isdecimal() and len(text) < 10):
        raise Http404(f"No such {name}.")
    return int(text) if text else None


def _writing_context(
    reader: Reader, question: Question | None, parent: Comment | None = None
) -> dict[str, Any]:
    return {
        "question": question,
        "cannot_write": why_not_write(reader.access, question),
        "new_audience": reader.audience(reader.blank_comment(question, parent)),
        "longest": limits.COMMENT_LENGTH,
    }


def _turn_away(request: HttpRequest, access: Access) -> HttpResponseBase | None:
    if access.is_walk_in:
        raise Forbidden("needs_account", NEEDS_ACCOUNT)
    if not request.user.is_authenticated:
        return sign_in(request)
    if not access.takes_part:
        raise Forbidden("forbidden", "Only this tournament's entrants and hosts can comment.")
    return None
