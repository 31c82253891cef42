from datetime import timedelta

import pytest

from competitions.jobs.worker import sweep
from competitions.people.entry import join_tournament
from competitions.tournaments.settings import update_tournament
from tests.factories import as_bot, host_of, make_entrant, make_tournament, verified, work
from tests.smtp import paths_in

from .worlds import make_test_set, send

pytestmark = pytest.mark.django_db


def test_those_with_no_submission_are_reminded_once_for_each_deadline(smtp, set_clock):
    cup = make_test_set(team_size=2)
    idle, busy, owner = (make_entrant(cup) for _ in range(3))
    unready = make_entrant(make_tournament("unready", format="test_set", closes_at=cup.closes_at))
    for each in idle, busy, owner, unready:
        verified(each.user)
    send(busy, 1, 0, 1, 0)
    bot = join_tournament(cup, bots_user := as_bot(owner.user, "Bot"))
    bot.user = bots_user
    send(bot, 1, 0, 1, 0)

    def mailed(hours_before):
        set_clock(cup.closes_at - timedelta(hours=hours_before))
        sweep()
        work()
        return [(each["To"], paths_in(each)[0]) for each in smtp.take()]

    reminder = [(idle.user.email, "/t/cup/submit/")]
    assert [mailed(hours) for hours in (25, 23, 1)] == [[], reminder, []]
    update_tournament(cup, host=host_of(cup), closes_at=cup.closes_at + timedelta(days=3))
    assert [mailed(hours) for hours in (25, 23, -1)] == [[], reminder, []]
