from competitions.discussion.moderation import review_comment
from competitions.discussion.writing import write_comment
from competitions.models import Question, Tournament
from competitions.people.access import Access
from tests.competitions.api.calls import Caller
from tests.factories import host_of


def say(thread, user, text, *, to=None):
    """`thread` is a question or a tournament."""
    tournament, number = _place(thread)
    access = Access(Tournament.objects.get(pk=tournament.pk), user)
    return write_comment(access, text, number=number, reply_to=to.key if to else "")


def review(comment, verdict):
    comment.refresh_from_db()
    review_comment(comment, verdict, version=comment.version, host=host_of(comment.tournament))
    return comment


def api_path(thread):
    tournament, number = _place(thread)
    return f"tournaments/{tournament.slug}/{f'questions/{number}/' if number else ''}comments/"


def heard(thread, user=None):
    """The texts that the API gives this reader. Its count must agree."""
    page = Caller(user).get(api_path(thread))
    assert page["count"] == len(page["results"])
    return [each["text"] for each in page["results"]]


def _place(thread):
    return (thread.tournament, thread.number) if isinstance(thread, Question) else (thread, None)
