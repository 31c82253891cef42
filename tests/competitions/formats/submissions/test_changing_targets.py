"""Correcting and filling in a solution that has locked."""

from datetime import timedelta

import pytest

from competitions.formats.submissions.submissions import choose_final
from competitions.models import Submission
from scoring.results import verify
from tests.competitions.publishing.worlds import bundle_of
from tests.factories import board_rows, client_for, host_of, make_entrant, verified, work
from tests.pages import figures, form_values, previewed, says, soup_of, text_of
from tests.publishing import publish

from .worlds import API, CSV, SOLUTION, final_of, make_test_set, pass_deadline, send

pytestmark = pytest.mark.django_db

CONSOLE = "/t/cup/host/test-set/"
INVERTED = SOLUTION.replace("1,1,Public", "1,0,Public").replace("2,0,Public", "2,1,Public")


def put(cup, text, query=""):
    return client_for(host_of(cup)).put(f"{API}solution/{query}", text, **CSV)


def scores(entrant):
    listed = client_for(entrant.user).get(API + "submissions/").json()["results"]
    return [(each["public_score"], each["final"]) for each in reversed(listed)]


def rounds(*targets):
    return "id,won,Usage\n1,1,Public\n" + "".join(
        f"{n},{each},Private\n" for n, each in enumerate(targets, 2)
    )


@pytest.fixture
def misled():
    """Ada's good file scored badly on the inverted targets, so her bad one is her final."""
    cup = make_test_set(solution=INVERTED, mechanism="standard")
    ada, ben = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    send(ada, 0.9, 0.1, 0.9, 0.1)
    send(ada, 0.2, 0.8, 0.2, 0.8)
    send(ben, 0.6, 0.4, 0.6, 0.4)
    assert scores(ada) == [(0.81, False), (0.04, True)]
    return cup, ada, ben


def test_correcting_public_targets_scores_everything_again_so_the_better_entrant_wins(misled, set_clock):
    cup, ada, _ = misled
    stored = list(Submission.objects.order_by("pk").values_list("public_loss", "data", "made_at"))
    assert put(cup, SOLUTION).json().get("public_corrected") == 2
    assert scores(ada) == [(0.01, True), (0.64, False)]
    assert board_rows(cup) == [("Ada", 1, 0.01), ("Ben", 2, 0.16)]
    assert list(Submission.objects.order_by("pk").values_list("public_loss", "data", "made_at")) == stored
    pass_deadline(cup, set_clock)
    result = publish(cup)
    assert result.places[0][1] == ada.number and verify(bundle_of(result)).ok


def test_a_correction_is_logged_and_announced_to_those_who_submitted(smtp, misled):
    cup, ada, ben = misled
    for each in ada, ben, make_entrant(cup, "Idle"):
        verified(each.user)
    put(cup, SOLUTION)
    work()
    assert "rescored" in says(client_for().get("/t/cup/"))
    assert figures(client_for(ada.user).get("/t/cup/submit/"), "was") == {"0.810000", "0.040000"}
    assert "Corrected public targets 0 2" in text_of(client_for().get("/t/cup/rules/"))
    assert cup.audit_log.first().details["public_corrected"] == 2
    assert sorted(each["To"] for each in smtp.take()) == sorted([ada.user.email, ben.user.email])


def test_a_chosen_final_stays_and_a_private_correction_shows_entrants_nothing(misled):
    cup, ada, _ = misled
    choose_final(cup, ada, 2, by=ada.user)
    put(cup, SOLUTION)
    assert scores(ada) == [(0.01, False), (0.64, True)]
    work()
    paths = API + "leaderboard/", API + "amendments/", API + "submissions/", API + "sample-submission.csv"

    def seen():
        return [client_for(ada.user).get(path).getvalue() for path in paths]

    before = seen()
    renamed = SOLUTION.replace("3,1,", "3,0,").replace("won", "result")
    assert put(cup, renamed, "?target=result").json()["private_corrected"] == 1
    work()
    assert seen() == before


def test_after_the_deadline_no_correction_changes_a_final(misled, set_clock):
    cup, ada, _ = misled
    put(cup, SOLUTION)
    set_clock(cup.closes_at + timedelta(seconds=1))  # and no sweep has noticed yet
    assert put(cup, INVERTED).status_code == 200
    assert scores(ada) == [(0.81, True), (0.04, False)]
    put(cup, INVERTED.replace("2,1,", "2,0,"))
    assert scores(ada) == [(0.41, True), (0.34, False)] and final_of(ada).number == 1


def test_a_host_who_scored_the_wrong_column_names_the_right_one_in_the_preview():
    cup = make_test_set(solution=INVERTED.replace("won", "home"))
    ada, client = make_entrant(cup), client_for(host_of(cup))
    client_for(ada.user).post(API + "submissions/", "id,pred\n1,1\n2,0\n3,1\n4,0\n5,0", **CSV)
    both = "id,home,won,Usage\n1,0,1,Public\n2,1,0,Public\n3,1,1,Private\n4,0,0,Private\n5,,,Ignored\n"
    page = previewed(client, CONSOLE, both)
    assert "nothing new" in text_of(page) and soup_of(page).select("[name=target]")
    path = page.redirect_chain[-1][0] + "&target=won"
    done = client.post(path, form_values(client.get(path)), follow=True)
    assert says(done)["target-column"] == "won" and scores(ada) == [(0, True)]


@pytest.fixture
def season(set_clock):
    cup = make_test_set(solution=rounds("", "", "", ""), mechanism="standard")
    send(make_entrant(cup, "Ada"), 1, 1, 1, 1)
    pass_deadline(cup, set_clock)
    put(cup, rounds(1, 0, "", ""))
    return cup


def test_a_blank_changes_nothing_and_the_console_counts_the_blanks(season):
    read = put(season, rounds("", "", 1, "").replace("1,1,Public", "1,,Public")).json()
    assert (read.get("private"), read.get("blank"), read.get("public")) == (3, 1, 1)
    assert board_rows(season, "private") == [("Ada", 1, pytest.approx(1 / 3))]


def test_the_console_does_not_call_a_solution_with_blanks_complete(season):
    page = client_for(host_of(season)).get(CONSOLE)
    assert "Every outcome is in" not in text_of(page) and figures(page, "to-resolve") == {"2", "4"}


def test_a_preview_says_what_will_change_and_saves_nothing_until_it_is_confirmed(season):
    client, file = client_for(host_of(season)), rounds("", 1, 0, "").replace("2,,Private", "2,,Ignored")
    stored = client.get(API + "solution/").json()
    page = previewed(client, CONSOLE, file)
    assert [row.get_text(" ") for row in soup_of(page).select("tbody tr")] == [
        "2 Private 1 Not scored",
        "3 Private 0 1",
        "4 Private Blank 0",
    ]
    told = put(season, file, "?preview=true").json()
    assert [told[name] for name in ("withdrawn", "private_corrected", "filled_in", "blank")] == [1, 1, 1, 2]
    assert client.get(API + "solution/").json() == stored

    path = page.redirect_chain[-1][0]
    put(season, rounds("", "", "", 1))  # by a co-host, meanwhile
    stale = client.post(path, form_values(page), follow=True)
    assert client.get(API + "solution/").json()["blank"] == 1
    client.post(path, form_values(stale), follow=True)
    examples = client.get(API + "solution/").json()["examples"]
    assert [each["target"] for each in examples] == ["1", "", "1", "0"]
