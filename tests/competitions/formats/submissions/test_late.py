from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import DatabaseError, transaction

from competitions.formats.submissions.finals import finals_of
from competitions.formats.submissions.submissions import choose_final
from competitions.tournaments.settings import update_tournament
from tests.competitions.api.calls import Caller, T
from tests.factories import board_rows, client_for, host_of, in_days, make_entrant, refused, work
from tests.pages import figures, says
from tests.publishing import publish, reopen, seal

from .worlds import CSV, SOLUTION, make_test_set, open_board, pass_deadline, predictions, send, set_solution

pytestmark = pytest.mark.django_db

PAGE = "/t/cup/submit/"


def closed(set_clock, **settings):
    """Ada submitted in time, and Ben did not."""
    cup = make_test_set(**{"late_submissions": True} | settings)
    ada, ben = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    send(ada, 0.5, 0.5, 0.5, 0.5)
    pass_deadline(cup, set_clock, opening=False)
    return cup, ada, ben


def private_scores(entrant):
    return Caller(entrant.user).listed(f"{T}submissions/", "private_score")


def test_a_late_submission_is_scored_and_marked_and_is_on_no_board_and_in_no_result(set_clock):
    cup, ada, ben = closed(set_clock)
    revision, file = cup.revision, predictions(1, 0, 1, 0).encode()
    sent = Caller(ada.user).ok("POST", f"{T}submissions/", file, **CSV)
    assert (sent["number"], sent["public_score"], sent["late"], sent["final"]) == (2, 0, True, False)
    page = client_for(ben.user).post(PAGE, {"file": SimpleUploadedFile("a.csv", file)}, follow=True)
    assert {"late", "taken-late"} <= set(says(page)) and not {"final", "bots-final"} & set(says(page))
    cup.refresh_from_db()
    assert cup.revision == revision
    set_solution(cup, SOLUTION.replace("2,0,", "2,1,"))  # which scores the boards again
    assert Caller(ben.user).listed(f"{T}submissions/", "public_score") == [0.5]
    assert len(publish(cup).places) == 1
    assert board_rows(cup) == board_rows(cup, "private") == [("Ada", 1, 0.25)]
    assert Caller().listed(f"{T}leaderboard/?board=public", "submissions") == [1]


def test_it_is_refused_unless_the_host_allows_it_which_can_change_after_publication(set_clock):
    cup, ada, _ = closed(set_clock, late_submissions=False)
    publish(cup)
    with refused("closed"):
        send(ada, 1, 0, 1, 0)
    update_tournament(cup, host=host_of(cup), late_submissions=True)
    ada.tournament.refresh_from_db()
    assert send(ada, 1, 0, 1, 0).late
    assert "Late submissions" in client_for().get("/t/cup/rules/").text


def test_it_shares_the_days_quota_with_those_that_were_in_time(set_clock):
    cup = make_test_set(late_submissions=True, daily_submissions=2, closes_at=in_days(2).replace(hour=12))
    ada = make_entrant(cup)
    set_clock(cup.closes_at - timedelta(minutes=1))
    assert not send(ada, 1, 0, 1, 0).late
    pass_deadline(cup, set_clock, opening=False)
    assert send(ada, 1, 0, 1, 0).late
    with refused("quota_reached"):
        send(ada, 1, 0, 1, 0)


@pytest.mark.either_database
def test_it_is_never_a_final_even_once_the_deadline_is_extended(set_clock):
    cup, ada, _ = closed(set_clock)
    late = send(ada, 1, 0, 1, 0)
    with refused("closed"):
        choose_final(cup, ada, late.number, by=ada.user)
    update_tournament(cup, host=host_of(cup), closes_at=in_days(1))
    with refused("late"):
        choose_final(cup, ada, late.number, by=ada.user)
    assert [each.number for each in finals_of(ada)] == [1]
    with pytest.raises(DatabaseError), transaction.atomic():
        ada.submissions.update(late=False)


def test_its_private_score_is_shown_once_published_and_under_the_published_targets(set_clock):
    cup, ada, _ = closed(set_clock)
    send(ada, 1, 0, 1, 0.5)
    open_board(cup), seal(cup)
    send(ada, 1, 0, 1, 1)
    assert private_scores(ada) == [None] * 3 and "private" not in says(client_for(ada.user).get(PAGE))
    publish(cup)
    assert private_scores(ada) == [0.5, 0.125, 0.25]
    assert figures(client_for(ada.user).get(PAGE), "private") == {"0.500000", "0.125000", "0.250000"}
    reopen(cup)
    set_solution(cup, SOLUTION.replace("4,0,", "4,1,"))
    work()
    assert private_scores(ada) == [0.5, 0.125, 0.25]
    publish(cup)
    assert private_scores(ada) == [0, 0.125, 0.25]


def test_its_private_score_is_never_shown_while_the_targets_are_secret(set_clock):
    cup, ada, _ = closed(set_clock, secret_targets=True)
    publish(cup)
    sent = Caller(ada.user).ok("POST", f"{T}submissions/", predictions(1, 0, 1, 1).encode(), **CSV)
    assert (sent["public_score"], sent["private_score"]) == (0, None)
    assert "private" not in says(client_for(ada.user).get(PAGE))


def test_after_an_extension_its_sender_is_told_to_send_it_again(set_clock):
    cup, _, ben = closed(set_clock)
    send(ben, 1, 0, 1, 0)
    assert "send-again" not in says(client_for(ben.user).get(PAGE))
    update_tournament(cup, host=host_of(cup), closes_at=in_days(1))
    assert "send-again" in says(client_for(ben.user).get(PAGE))
