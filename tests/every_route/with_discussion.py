"""Comments in both tournaments."""

from competitions.discussion.moderation import mute_entrant, pin_comment
from competitions.models import Comment
from tests.competitions.discussion.talking import review, say
from tests.factories import host_of, make_entrant


def add_comments(tournaments, people, arguments, text):
    """In each, the host has approved and answered Ada's comment. She has asked about three questions."""
    ada, host = people["entrant"], people["host"]
    for tournament in tournaments:
        hello = review(say(tournament, ada, text.format("Hello")), "approved")
        say(tournament, host, text.format("Welcome"), to=hello)
        for question in tournament.questions.filter(number__in=[1, 4, 5]):
            asked = say(question, ada, text.format("Really?"))
            if question.number != 5:  # which is private, and leaves the hosts something to read
                review(asked, "approved")
        mute_entrant(tournament, 4, True, host=host)
        for place, comment in enumerate(tournament.comments.order_by("id")):  # the same in twin worlds
            Comment.objects.filter(pk=comment.pk).update(key=f"{tournament.slug}{place}")
        arguments[tournament.format]["comment_id"] = [f"{tournament.slug}0"]


def answer_ada(world, question, verdict=None, *, by=None):
    """Ben, unless someone else is given, replies to her comment in this thread."""
    hers = world.tournament.comments.filter(question=question).earliest("id")
    reply = say(question or world.tournament, by or world.entrants[1].user, "A secret reply", to=hers)
    return review(reply, verdict) if verdict else reply


def discuss(world, question):
    """Ben's comment is approved, and the host answers Ada's."""
    review(say(question, world.entrants[1].user, "I say 90%"), "approved")
    answer_ada(world, question, by=host_of(world.tournament))


def whisper(world):
    """Talk that nobody else may notice before publication."""
    private, host = world.questions["private"], host_of(world.tournament)
    pin_comment(say(private, world.entrants[2].user, "A secret"), True, version=1, host=host)
    answer_ada(world, private, by=host)
    answer_ada(world, None, "hidden")


def grow_comments(world, question):
    for thread in world.tournament, world.test_set, world.questions["first"], question:
        writer = make_entrant(getattr(thread, "tournament", thread)).user
        comment = review(say(thread, writer, "More"), "approved")
        say(thread, writer, "And more", to=comment)
