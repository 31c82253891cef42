from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from competitions.people.entry import join_tournament
from competitions.people.teams import join_team, renew_team_link
from tests.competitions.api.calls import Caller
from tests.factories import as_bot, client_for, host_of, make_entrant, make_user
from tests.pages import says
from tests.publishing import publish

from .worlds import API, add_bar, csv_rows, make_test_set, open_board, pass_deadline, send

pytestmark = pytest.mark.django_db


def grades(cup, *columns):
    rows = csv_rows(client_for(host_of(cup)).get("/t/cup/host/entrants/roster.csv"))
    assert rows == csv_rows(Caller(host_of(cup)).client.get(f"{API}export/gradebook.csv"))
    return [tuple(row.get(name) for name in columns) for row in rows]


@pytest.mark.parametrize(
    ("metric", "best", "tie", "worst"), [("brier", "0", "0.5", "1"), ("auc", "1", "0.5", "0")]
)
def test_each_person_has_a_row_with_their_scores_and_the_baselines_that_they_beat(
    metric, best, tie, worst, set_clock
):
    cup = make_test_set(metric=metric, mechanism="standard", team_size=2, late_submissions=True)
    ada, cy, di, eve = (make_entrant(cup, name) for name in ("Ada", "Cy", "Di", "Eve"))
    ben = make_user("Ben")
    join_team(cup, ben, renew_team_link(cup, ada.user).team_token)
    send(ada, 0, 1, 0, 1), send(ada, 1, 1, 1, 0), send(cy, 1, 0, 1, 1)
    add_bar(cup, "All yes", 1, 1, 1, 1), add_bar(cup, "Wrong", 0, 1, 0, 1)
    pass_deadline(cup, set_clock, opening=False)
    send(di, 1, 0, 1, 1), send(di, 1, 1, 1, 0)
    add_bar(cup, "Hindsight", 0, 1, 0, 1)
    columns = "email", "public_score", "late_public_score", "private_score", "late_private_score"
    columns += "beat All yes", "beat Wrong", "beat Hindsight"
    assert {row[3:] for row in grades(cup, *columns)} == {("", "", "", "", None)}
    assert "not-opened" in says(client_for(host_of(cup)).get("/t/cup/host/entrants/"))
    open_board(cup)
    assert grades(cup, *columns) == [
        (ada.user.email, tie, "", best, "", "yes", "yes", None),
        (ben.email, tie, "", best, "", "yes", "yes", None),
        (cy.user.email, best, "", tie, "", "no", "yes", None),
        (di.user.email, "", best, "", tie, "no", "no", None),
        (eve.user.email, "", "", "", "", "no", "no", None),
    ]


def test_a_copy_of_a_baseline_ties_with_it_to_the_bit(set_clock):
    random = np.random.default_rng(0)
    lines = [f"{row},{row % 2},{'Private' if row > 2 else 'Public'}\n" for row in range(1, 5_002)]
    cup = make_test_set(solution="id,won,Usage\n" + "".join(lines), mechanism="standard")
    for name in "ABCD":
        numbers = random.random(5_000).round(6)
        send(make_entrant(cup, name), *numbers), add_bar(cup, name, *numbers)
    pass_deadline(cup, set_clock)
    rows = Caller(host_of(cup)).get("tournaments/cup/leaderboard/?board=private")["results"]
    assert len(rows) == 8 and len({(row["forecaster"], row["score"]) for row in rows}) == 4
    assert [grades(cup, f"beat {name}")[at] for at, name in enumerate("ABCD")] == [("no",)] * 4


def test_a_late_submission_that_could_be_a_copy_of_the_targets_is_flagged_and_hides_no_earlier_one(set_clock):
    cup = make_test_set(late_submissions=True)
    ada, ben, cy = (make_entrant(cup) for _ in range(3))
    send(cy, 1, 0, 1, 0)
    pass_deadline(cup, set_clock, opening=False)
    send(ada, 0.5, 0.5, 0.5, 0.5)
    set_clock(timezone.now() + timedelta(hours=1))
    publish(cup)
    send(ada, 1, 0, 1, 0), send(ben, 1, 0, 1, 0)
    assert grades(cup, "late_private_score", "late_after_publication") == [
        ("0.25", "no"),
        ("0", "yes"),
        ("", ""),
    ]


def test_a_person_and_their_bot_have_one_row_and_baselines_are_beaten_by_the_standard_score(set_clock):
    cup = make_test_set(bots_can_win=True, mechanism="womac")
    ada, ben, cy = (make_entrant(cup, name) for name in ("Ada", "Ben", "Cy"))
    bot = join_tournament(cup, as_bot(ada.user, "Robot"))
    send(ada, 0, 1, 0, 1), send(bot, 1, 0, 1, 0), send(ben, 1, 0, 0, 1)
    send(cy, 1, 0, 0.5, 0.5)
    add_bar(cup, "Coin", *[0.5] * 4)
    pass_deadline(cup, set_clock)
    assert grades(cup, "email", "answered", "public_score", "private_score", "beat Coin") == [
        (ada.user.email, "2", "0", "0", "yes"),
        (ben.user.email, "1", "0", "1", "no"),
        (cy.user.email, "1", "0", "0.25", "no"),
    ]
