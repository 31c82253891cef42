"""Targets that arrive after the deadline, and are released in rounds."""

import io

import pandas as pd
import pytest

from competitions.formats.submissions.rounds import release_round
from competitions.tournaments.settings import update_tournament
from tests import publishing
from tests.factories import client_for, host_of, in_days, make_entrant, refused, work
from tests.pages import notices, says, soup_of, values_of
from tests.shared import shared

from .worlds import API, CSV, make_test_set, pass_deadline, send, set_solution

pytestmark = pytest.mark.django_db


def games(*targets):
    """Four games, of which these have been played."""
    cells = [*targets, "", "", "", ""][:4]
    rows = "".join(f"{row},{target},Private\n" for row, target in enumerate(cells, 1))
    return f"id,won,Usage\n{rows}5,,Ignored\n"


def standings(query=""):
    work()
    rows = client_for().get(API + "leaderboard/" + query).json()["results"]
    return [(row["forecaster"], round(row["score"], 6)) for row in rows]


def release(cup):
    return client_for(host_of(cup)).post(API + "rounds/").json()


@pytest.fixture
def cup():
    cup = make_test_set(solution=games(), targets_in_rounds=True)
    ada, ben = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    send(ada, 0.5, 0.5, 0.5, 0.5)
    send(ada, 0.9, 0.9, 0.9, 0.9)  # with no public rows, the latest is final
    send(ben, 0.8, 0.2, 0.2, 0.2)
    return cup


def test_the_board_that_entrants_see_follows_each_release_and_nothing_else(cup, set_clock):
    assert "released" in str(client_for().get(API).json()["rules"])
    assert release(cup)["code"] == "deadline_ahead"
    pass_deadline(cup, set_clock, opening=False)
    assert release(cup)["code"] == "no_change" and cup.audit_log.first().action != "open private board"
    set_solution(cup, games(1))
    assert standings() == [] and client_for().get(API + "released-targets.csv").status_code == 404
    assert release(cup) == {"released": 1, "new": 0, "corrected": 0}
    assert standings() == [("Ada", 0.01), ("Ben", 0.04)]

    set_solution(cup, games("", 0))
    assert standings() == [("Ada", 0.01), ("Ben", 0.04)]
    assert client_for().get(API + "leaderboard/1/").json()["summary"]["costliest"][0]["id"] == "1"
    release(cup)
    assert standings() == [("Ben", 0.04), ("Ada", 0.41)]
    file = client_for().get("/t/cup/data/released_targets.csv").getvalue().decode("utf-8-sig")
    assert file.split() == ["id,target", "1,1", "2,0"]
    assert "released" in says(client_for().get("/t/cup/"))
    for page in "leaderboard/", "leaderboard/1/", "leaderboard.csv", "leaderboard/embed/", "me/", "rules/":
        assert client_for(cup.entrants.first().user).get("/t/cup/" + page).status_code == 200
    assert cup.audit_log.filter(action="release targets").count() == 2
    assert [number for _, number, _ in publishing.publish(cup).places] == [2, 1]


def test_a_release_is_for_good_though_a_mistake_can_be_corrected_in_the_open(cup, set_clock):
    pass_deadline(cup, set_clock, opening=False)
    set_solution(cup, games(1, 0))
    release(cup)
    with refused("released"):
        set_solution(cup, games().replace("2,,Private", "2,,Ignored"))
    with refused("closed"):
        update_tournament(cup, host=host_of(cup), closes_at=in_days(3))
    set_solution(cup, games(1, 1))
    assert client_for(host_of(cup)).get(API + "rounds/").json() == {"released": 2, "new": 0, "corrected": 1}
    release(cup)
    assert standings()[0] == ("Ada", 0.01)
    assert cup.amendments.first().changes == {"corrected_in_this_round": [0, 1]}


def test_the_gradebook_marks_late_work_that_could_have_copied_a_released_round(cup, time_machine):
    update_tournament(cup, host=host_of(cup), late_submissions=True)
    pass_deadline(cup, time_machine.move_to)
    ada, ben = cup.entrants.order_by("number")
    send(ada, 0.5, 0.5, 0.5, 0.5)
    set_solution(cup, games(1))
    time_machine.move_to(in_days(1))
    release(cup)
    for entrant in ada, ben:
        send(entrant, 1, 1, 1, 1)
    work()
    file = client_for(host_of(cup)).get("/t/cup/host/entrants/roster.csv").getvalue()
    grades = pd.read_csv(io.BytesIO(file))
    assert list(grades.late_private_score) == [0.25, 0] and grades.late_after_publication.nunique() == 2


def test_a_stale_page_releases_nothing_that_its_host_has_not_seen(cup, set_clock):
    pass_deadline(cup, set_clock)
    set_solution(cup, games(1))
    host = client_for(host_of(cup))
    form = soup_of(host.get("/t/cup/host/deadline/")).select_one("[data-says=round] form")
    set_solution(cup, games(1, 0))
    assert notices(host.post(form["action"], values_of(form), follow=True), "alert") and standings() == []


def test_only_rules_that_locked_with_rounds_allow_a_release(set_clock):
    send(make_entrant(cup := make_test_set()), 1, 0, 1, 0)
    pass_deadline(cup, set_clock)
    with refused("rules_locked"):
        update_tournament(cup, host=host_of(cup), targets_in_rounds=True)
    with refused("no_rounds"):
        release_round(cup, host=host_of(cup))
    with refused("bad_option"):
        make_test_set("both", targets_in_rounds=True, secret_targets=True)


@pytest.mark.parametrize("metric", ["log_loss", "auc"])
def test_march_mania_is_scored_round_by_round(set_clock, metric):
    from sklearn.metrics import log_loss, roc_auc_score

    folder = shared("data/march_mania")
    real = pd.read_csv(folder / "solution.csv")
    played = real[real.Usage != "Ignored"]

    def through(count):
        return real.assign(Pred=played.Pred[:count].astype("Int64"), Usage="Private").to_csv(index=False)

    cup = make_test_set(solution=through(0), metric=metric, mechanism="standard", targets_in_rounds=True)
    files = {f"No. {number}": folder / f"submission_{number}.csv" for number in (1, 3, 4)}
    for name, path in files.items():
        sent = client_for(make_entrant(cup, name).user).post(API + "submissions/", path.read_bytes(), **CSV)
        assert sent.json()["public_score"] is None
    pass_deadline(cup, set_clock, opening=False)
    score = {"log_loss": log_loss, "auc": roc_auc_score}[metric]
    for count in 32, len(played):
        set_solution(cup, through(count))
        assert release(cup)["released"] == count
        known = played[:count]
        given = {name: pd.read_csv(path, index_col="id").pred[known.ID] for name, path in files.items()}
        expected = {name: score(known.Pred, each) for name, each in given.items()}
        assert dict(standings()) == pytest.approx(expected, abs=1e-6)


def test_with_no_public_rows_no_page_promises_a_score_or_says_that_nobody_has_submitted(cup):
    work()
    text = " ".join(client_for().get(path).text for path in ("/t/cup/", "/t/cup/leaderboard/"))
    assert not any(each in text for each in ("a score at once", "Nobody has", "the first submission"))
