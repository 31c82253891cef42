from datetime import timedelta

import pytest
from django.utils import timezone

from competitions.discussion.moderation import answer_with_clarification
from competitions.jobs.worker import sweep
from competitions.people.profiles import update_profile
from tests.factories import (
    client_for,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    resolve,
    verified,
    work,
)
from tests.smtp import paths_in

from .talking import review, say

pytestmark = pytest.mark.django_db


@pytest.fixture
def mail_after(smtp, set_clock):
    def mail_after(**wait):
        set_clock(timezone.now() + timedelta(**wait))
        sweep()
        work()
        return [each for each in smtp.take() if "comment" in each["Subject"]]

    return mail_after


def test_those_who_are_answered_hear_once_they_can_read_it_and_at_most_hourly(mail_after):
    cup = make_tournament()
    question, host = make_question(cup), host_of(cup)
    ada, ben = (verified(make_entrant(cup, name).user) for name in ("Ada", "Ben"))
    hers = review(say(cup, ada, "Hello"), "approved")
    reply = say(cup, ben, "Secret words", to=hers)
    say(cup, ada, "To myself", to=hers)
    assert mail_after(minutes=1) == []
    review(reply, "approved")
    [letter] = mail_after(minutes=1)
    assert letter["To"] == ada.email and "Secret" not in letter.get_content()
    assert "Secret words" in client_for(ada).get(paths_in(letter)[0]).text

    for _ in range(2):
        say(cup, host, "More", to=hers)
    say(cup, host, "To a reply", to=reply)
    assert [each["To"] for each in mail_after(minutes=1)] == [ben.email]
    assert ["2 answers" in each["Subject"] for each in mail_after(hours=1)] == [True]

    asked = say(question, ada, "Which time zone?")
    say(question, host, "Not until it resolves", to=asked)
    assert mail_after(hours=2) == []
    answer_with_clarification(asked, "UTC.", host=host)
    assert len(mail_after(minutes=1)) == 1
    resolve(question, 1)
    update_profile(ben, wants_notices=False)
    say(cup, host, "Unwanted", to=reply)
    assert [each["To"] for each in mail_after(hours=2)] == [ada.email]
    assert mail_after(days=1) == []


def test_hosts_hear_of_waiting_comments_at_once_and_then_every_six_hours_at_most(mail_after):
    cup = make_tournament()
    question, host, ada = make_question(cup), verified(host_of(cup)), make_entrant(cup).user
    say(question, ada, "One")
    [letter] = mail_after(minutes=1)
    assert letter["To"] == host.email and "1 comment" in letter["Subject"]
    for text in "Two", "Three":
        say(cup, ada, text)
        assert mail_after(hours=1) == []
    assert ["3 comments" in each["Subject"] for each in mail_after(hours=5)] == [True]
    say(cup, ada, "Four")
    for comment in cup.comments.all():
        review(comment, "read")
    assert mail_after(days=1) == []
