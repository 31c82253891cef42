import pytest
from django.http import Http404

from competitions.people.entrants import approve_entrant, remove_entrant
from competitions.people.entry import join_tournament, take_role
from competitions.people.invitations import create_invitation, invitation_for, remove_host, revoke_invitation
from competitions.people.names import rename_entry
from competitions.people.own_data import delete_own_data
from competitions.publishing.corrections import open_correction
from tests import publishing
from tests.factories import (
    board_rows,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    played_tournament,
    refused,
    resolve_all,
)

pytestmark = pytest.mark.django_db


def test_by_approval_nobody_forecasts_until_a_host_or_an_invitation_lets_them_in():
    tournament = make_tournament(entry="approval")
    question, host = make_question(tournament), host_of(tournament)
    ada, ben = make_entrant(tournament, "Ada"), make_entrant(tournament, "Ben")
    with refused("not_an_entrant"):
        forecast(ada, question, 0.5)
    approve_entrant(ada, host=host)
    join_tournament(tournament, ben.user, invitation=create_invitation(tournament, host=host))
    assert forecast(ada, question, 0.5).answers and forecast(ben, question, 0.5).answers


@pytest.mark.parametrize("closed", [{"entry": "invitation"}, {"visibility": "members"}])
def test_an_invitation_works_until_it_expires_or_is_revoked(closed, set_clock):
    tournament, other = make_tournament(**closed), make_tournament("other")
    host = host_of(tournament)
    expiring, revoked = (create_invitation(tournament, host=host, days=days) for days in (1, 30))
    with refused("invitation_needed"):
        make_entrant(tournament)
    for wrong in (
        create_invitation(other, host=host_of(other)),
        create_invitation(tournament, host=host, role="host"),
    ):
        with refused("bad_invitation"):
            make_entrant(tournament, invitation=wrong)
    assert make_entrant(tournament, invitation=expiring).status == "active"

    revoke_invitation(revoked, host=host)
    set_clock(in_days(1))
    for invitation in (expiring, revoked):
        with refused("bad_invitation"):
            make_entrant(tournament, invitation=invitation)
        with pytest.raises(Http404):
            invitation_for(invitation.token)


def test_nobody_is_ever_both_a_host_and_an_entrant():
    tournament = make_tournament()
    host, cohost = host_of(tournament), make_user()
    invitation = create_invitation(tournament, host=host, role="host")
    with refused("is_entrant"):
        take_role(invitation, make_entrant(tournament).user)
    take_role(invitation, cohost)
    with refused("bad_invitation"):
        take_role(invitation, make_user())

    spare = create_invitation(tournament, host=cohost, role="host")
    remove_host(tournament.hosts.get(user=cohost), host=host)
    with refused("bad_invitation"):
        take_role(spare, cohost)
    with refused("last_host"):
        remove_host(tournament.hosts.get(user=host), host=host)
    for reader_of_forecasts in (host, cohost, make_user(is_superuser=True)):
        with refused("is_host"):
            join_tournament(tournament, reader_of_forecasts)


def test_an_entrant_who_becomes_an_administrator_leaves_the_boards():
    tournament, questions, entrants = played_tournament()
    resolve_all(questions)
    entrants[0].user.is_superuser = True
    entrants[0].user.save()
    assert [name for name, *_ in board_rows(tournament)] == ["Ben", "Cy", "Di"]
    with refused("is_host"):
        approve_entrant(entrants[0], host=host_of(tournament))


def test_a_removed_entrant_cannot_join_again():
    tournament = make_tournament()
    entrant = make_entrant(tournament)
    remove_entrant(entrant, host=host_of(tournament), reason="Not in this class")
    with refused("already_entered"):
        join_tournament(
            tournament, entrant.user, invitation=create_invitation(tournament, host=host_of(tournament))
        )


def test_names_stay_distinct_in_any_case_and_follow_a_rename():
    tournament = make_tournament()
    entrants = [make_entrant(tournament, name) for name in ("Émile", "émile", "Zoë")]
    rename_entry(entrants[2], "  ÉMILE ")
    assert [entrant.name for entrant in tournament.entrants.order_by("number")] == [
        "Émile",
        "émile (2)",
        "ÉMILE (3)",
    ]


@pytest.mark.parametrize("name", [" ", "ada@example.org", "x" * 101, "Ada\u202egnol", "\u200d"])
def test_a_bad_name_is_refused(name):
    with refused("bad_name"):
        join_tournament(make_tournament(), make_user(), name=name)


def test_a_former_administrator_can_enter_only_tournaments_made_since():
    earlier, user = make_tournament(), make_user(is_superuser=True)
    user.is_superuser = False
    user.save()
    with refused("is_host"):
        join_tournament(earlier, user)
    assert join_tournament(make_tournament("later"), user).status == "active"


def test_an_entrant_promoted_after_the_seal_cannot_host_their_own_result():
    tournament, questions, entrants = played_tournament()
    resolve_all(questions)
    publishing.seal(tournament)
    entrants[3].user.is_superuser = True
    entrants[3].user.save()
    with refused("is_entrant"):
        open_correction(tournament, host=entrants[3].user, reason="I lost")


def test_anonymising_an_entry_gives_no_second_entry_and_no_way_to_host(settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"DELETE_ACCOUNTS": False}
    tournament = make_tournament()
    user = make_entrant(tournament).user
    delete_own_data(user)
    with refused("already_entered"):
        join_tournament(tournament, user, name="Again")
    with refused("is_entrant"):
        take_role(create_invitation(tournament, host=host_of(tournament), role="host"), user)
