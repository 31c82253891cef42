from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
import time_machine

from competitions.models import Tournament
from competitions.people.entry import take_role
from competitions.people.invitations import create_invitation
from tests.factories import NUMERIC, client_for, host_of, in_days, make_question, make_tournament, make_user
from tests.pages import faults, soup_of, submit, text_of

pytestmark = pytest.mark.django_db

COPY = "/t/cup/host/settings/copy/"
NEW_YORK = ZoneInfo("America/New_York")


def copied(cup, closes_at):
    return submit(client_for(host_of(cup)), COPY, {"slug": "next", "closes_at": closes_at})


@time_machine.travel(datetime(2030, 1, 1, tzinfo=UTC))
def test_times_keep_their_weekday_and_clock_across_daylight_saving():
    def monday(month, day):
        return datetime(2030, month, day, 23, 59, tzinfo=NEW_YORK).astimezone(UTC)

    cup = make_tournament(timezone="America/New_York", closes_at=monday(5, 6))
    make_question(cup, opens_at=monday(1, 28), closes_at=monday(2, 4))
    copied(cup, "2030-12-09T23:59")
    question = Tournament.objects.get(slug="next").questions.get()
    assert (question.opens_at, question.closes_at) == (monday(9, 2), monday(9, 9))


def test_a_copy_needs_a_deadline_if_its_original_has_one():
    assert faults(copied(make_tournament(closes_at=in_days(9)), "")) == {"closes_at": ["required"]}


def test_a_copy_with_no_deadline_keeps_the_closes_that_are_still_ahead(set_clock):
    cup, later = make_tournament(closes_at=None), in_days(9)
    make_question(cup, title="Soon?", closes_at=in_days(1))
    make_question(cup, title="Later?", closes_at=later)
    set_clock(in_days(2))
    assert "would already have passed: “Soon?”." in text_of(copied(cup, ""))
    copy = Tournament.objects.get(slug="next")
    assert copy.closes_at is None
    assert dict(copy.questions.values_list("title", "closes_at")) == {"Soon?": None, "Later?": later}


def test_the_host_is_told_of_each_question_that_could_not_be_copied_as_it_was():
    cup = make_tournament(closes_at=in_days(100))
    make_question(cup, title="Soon?", closes_at=in_days(1))
    make_question(cup, title="Secret?", opens_at=in_days(99))
    make_question(cup, title="Plain?")
    make_question(cup, title="How many?", shape=NUMERIC)
    Tournament.objects.update(mechanism="peer_log")  # as earlier releases allowed
    page = copied(cup, f"{in_days(10):%Y-%m-%d}T12:00")
    notes = [str(each) for each in page.context["messages"] if "copy-note" in each.tags]
    assert [note.partition(": ")[2] for note in notes] == ["“Soon?”.", "“Secret?”.", "“How many?”."]
    assert all(note in text_of(page) for note in notes)


def test_only_a_host_who_may_create_tournaments_is_offered_a_copy():
    cup, cohost = make_tournament(), make_user()
    take_role(create_invitation(cup, host=host_of(cup), role="host"), cohost)
    for user, offered in (host_of(cup), True), (cohost, False):
        page = soup_of(client_for(user).get("/t/cup/host/settings/"))
        assert bool(page.select(f"a[href='{COPY}']")) == offered
