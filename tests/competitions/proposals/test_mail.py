from datetime import timedelta

import pytest
from django.utils import timezone

from competitions.models import Profile
from competitions.notifications.mail import sending
from competitions.notifications.mail.notices import queue_due_notices
from competitions.people.teams import join_team, renew_team_link
from competitions.proposals.deciding import accept_proposal, decline_proposal
from competitions.proposals.proposing import withdraw_proposal
from tests.factories import make_entrant, make_observer, make_user, verified, work
from tests.smtp import paths_in

from .ideas import propose


@pytest.fixture
def mail_after(smtp, set_clock, monkeypatch):
    """Let time pass, and return what was sent, by address."""
    monkeypatch.setattr(sending, "BATCH", 1)

    def mail_after(**time):
        set_clock(timezone.now() + timedelta(**time))
        queue_due_notices()
        work()
        sent = smtp.take()
        assert len({each["To"] for each in sent}) == len(sent)
        return {each["To"]: each for each in sent}

    return mail_after


def test_hosts_get_at_most_one_mail_a_day_and_only_for_something_new(cup, host, ada, mail_after):
    other, unwilling, former = (verified(make_user()) for _ in range(3))
    for user in other, unwilling, former, make_user("Unconfirmed"):
        cup.hosts.create(user=user, active=user != former)
    Profile.objects.filter(user=unwilling).update(wants_notices=False)
    verified(host), verified(ada.user), verified(make_observer(cup))
    propose(ada, "First"), propose(ada, "Second")
    withdraw_proposal(cup, propose(ada, "Regretted").number, by=ada.user)
    assert mail_after(minutes=5) == {}
    mail = mail_after(minutes=15)
    assert mail.keys() == {host.email, other.email}
    text = mail[host.email].get_content()
    assert "First" in text and "Second" in text and "Regretted" not in text
    assert paths_in(mail[host.email])[0] == "/t/cup/host/questions/proposals/"
    assert mail_after(minutes=1) == {}
    propose(ada, "Third")
    assert mail_after(hours=23) == {}
    assert "3 proposed" in mail_after(hours=1)[host.email]["Subject"]
    assert mail_after(days=2) == {}


def test_each_proposer_gets_one_mail_for_a_sitting_of_decisions(cup, host, ada, mail_after):
    team, mate, bystander = make_entrant(cup, "Owls"), make_user("Mate"), make_entrant(cup)
    join_team(cup, mate, renew_team_link(cup, team.user).team_token)
    for user in ada.user, team.user, mate, bystander.user:
        verified(user)
    propose(ada, "First"), propose(ada, "Second"), propose(team, "Third", by=mate)
    accept_proposal(cup, 1, host=host, title="A secret wording", draft=True)
    decline_proposal(cup, 2, host=host, reason="Too <vague>")
    accept_proposal(cup, 3, host=host)
    mail = {address: each.get_content() for address, each in mail_after(minutes=16).items()}
    assert mail.keys() == {ada.user.email, mate.email}
    adas = mail[ada.user.email]
    assert "First\n  Accepted" in adas.replace("\r", "") and "Declined: Too <vague>" in adas
    assert "secret" not in adas and "Third" not in adas and "Third" in mail[mate.email]
    assert mail_after(days=1) == {}
