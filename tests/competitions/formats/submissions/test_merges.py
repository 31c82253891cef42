"""Entries that merge after submitting."""

from datetime import timedelta

import pytest
from django.utils import timezone

from competitions.formats.submissions.finals import final_ids
from competitions.formats.submissions.submissions import choose_final, submissions_left
from competitions.models import Submission
from competitions.people.entrants import approve_entrant
from competitions.people.own_data import delete_own_data
from competitions.people.teams import join_team, members_of, renew_team_link, team_path
from competitions.tournaments.settings import delete_tournament, update_tournament
from tests import publishing
from tests.factories import client_for, host_of, in_days, make_entrant, make_user, refused, verified, work
from tests.pages import faults, says

from .worlds import API, CSV, SOLUTION, make_test_set, pass_deadline, predictions, send, set_solution

pytestmark = pytest.mark.django_db


def merge(other, team):
    return join_team(team.tournament, other.user, renew_team_link(team.tournament, team.user).team_token)


def entries(count, **settings):
    cup = make_test_set(**{"team_size": 4} | settings)
    return cup, *(make_entrant(cup, name) for name in ["Ada", "Ben", "Cy"][:count])


def test_a_merged_team_has_every_submission_and_chooses_its_final_again(smtp, set_clock):
    cup, ada, ben, cy = entries(3)
    di = join_team(cup, make_user("Di"), renew_team_link(cup, ben.user).team_token).teammates.get().user
    for entrant, guess in (ada, 0.6), (ben, 0.7), (ben, 0.9), (cy, 0.8):
        send(entrant, guess, 0, guess, 0)
        choose_final(cup, entrant, 1, by=entrant.user)
    set_solution(cup, SOLUTION.replace("2,0,", "2,1,"))
    work()
    for user in ada.user, di, cy.user:
        verified(user)
    columns = "entrant", "number", "made_at", "public_loss", "data"
    before, scores = (
        list(Submission.objects.order_by("pk").values_list(*columns)),
        _scores(ben) + _scores(ada),
    )

    client, link = client_for(di), team_path(renew_team_link(cup, ada.user))
    assert faults(client.post(link)) == {"merge": ["required"]}  # as from a tab that offered a plain join
    assert "merged" in says(client.post(link, {"merge": "on"}, follow=True))
    work()
    assert list(Submission.objects.order_by("pk").values_list(*columns))[:4] == before
    assert set(members_of(ada)) == {ada.user, ben.user, di} and _scores(ada) == scores
    assert [bytes(each.data) for each in ada.submissions.order_by("number")] == [
        bytes(each[-1]) for each in before[:3]
    ]
    assert final_ids(cup).keys() == {ada.number, cy.number}
    listed = client.get(API + "submissions/").json()
    assert [each["final"] for each in listed["results"]] == [True, False, False] and listed["left_today"] == 2
    assert {mail["To"] for mail in smtp.take()} == {ada.user.email, di.email}
    rows = client.get(API + "leaderboard/").json()["results"]
    assert [(row["forecaster"], row["members"], row["submissions"]) for row in rows] == [
        ("Ada", 3, 3),
        ("Cy", 1, 1),
    ]
    assert client_for(host_of(cup)).get(API + "entrants/").json()["count"] == 2
    with refused("merged"):
        approve_entrant(ben, host=host_of(cup))
    pass_deadline(cup, set_clock)
    assert [number for _, number, _ in publishing.publish(cup).places] == [ada.number, cy.number]


def _scores(entrant):
    return [
        each["public_score"] for each in client_for(entrant.user).get(API + "submissions/").json()["results"]
    ]


def test_a_merge_waits_until_one_entry_could_have_made_all_the_submissions(set_clock):
    cup, ada, ben = entries(2, daily_submissions=2)
    for entrant in ada, ada, ben:
        send(entrant, 1, 0, 1, 0)
    with refused("too_many_submissions"):
        merge(ben, ada)
    set_clock(timezone.now() + timedelta(days=1))
    send(ben, 1, 0, 1, 0)
    assert submissions_left(cup, merge(ben, ada), timezone.now()) == 1


def test_both_sides_must_fit_in_one_team():
    _, ada, ben, cy = entries(3, team_size=2)
    merge(cy, ben)
    with refused("team_full"):
        merge(cy, ada)


def test_merging_ends_at_the_original_deadline_and_entrants_are_warned_from_then_on(set_clock):
    cup, ada, ben, cy = entries(3)
    send(ben, 1, 0, 1, 0)
    assert "team-first" not in says(client_for(cy.user).get("/t/cup/submit/"))
    pass_deadline(cup, set_clock, opening=False)
    update_tournament(cup, host=host_of(cup), closes_at=in_days(1))
    assert "team-first" in says(client_for(cy.user).get("/t/cup/submit/"))
    with refused("has_forecasts"):
        merge(ben, ada)
    assert merge(cy, ben) == ben


def test_a_retry_after_a_merge_is_stored_once():
    _, ada, ben = entries(2)
    client, keyed = client_for(ben.user), {"headers": {"Idempotency-Key": "first"}} | CSV
    client.post(API + "submissions/", predictions(1, 0, 1, 0), **keyed)
    merge(ben, ada)
    assert client.post(API + "submissions/", predictions(1, 0, 1, 0), **keyed)["Idempotent-Replayed"]
    assert ada.submissions.count() == 1


def test_erasure_reaches_the_entries_that_merged():
    cup, ada, ben, cy = entries(3)
    for entrant in ada, ben, cy:
        send(entrant, 1, 0, 1, 0)
    merge(cy, ben)
    merge(ben, ada)
    assert ada.submissions.count() == 3
    for entrant in ada, ben, cy:
        delete_own_data(entrant.user)
    assert not Submission.with_late.exclude(file_name="").exists()
    assert not cup.entrants.filter(name__in=["Ada", "Ben", "Cy"]).exists()
    delete_tournament(cup, host=host_of(cup))
    assert not Submission.with_late.exists()


def test_what_is_left_of_a_merged_entry_keeps_no_words_of_its_owners():
    _, ada, ben = entries(2)
    send(ben, 1, 0, 1, 0, description="Ben's forest")
    merge(ben, ada)
    assert list(ben.submissions.values_list("file_name", "description")) == [("", "")]
    assert ada.submissions.get().description == "Ben's forest"
