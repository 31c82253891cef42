"""What the pages say of a mechanism is what it does."""

import math
import re

import numpy as np
import pytest

import scoring
from competitions.tournaments.rules import rule_lines
from scoring.sheet import sheet_from_matrix
from tests.factories import make_tournament, played_tournament, resolve_all
from tests.pages import soup_of

pytestmark = pytest.mark.django_db


def chances_of_a_prize(percent):
    """With one prize and with two, for a believer in 70% whose two rivals say 10%."""
    total = np.zeros(2)
    for outcome, belief in (1, 0.7), (0, 0.3):
        sheet = sheet_from_matrix(np.array([[percent / 100, 0.1, 0.1]]), [outcome])
        own, *rivals = scoring.score_sheet(sheet, "elf", lotteries="single", device="cpu").scores
        second = sum(rival * own / (1 - rival) for rival in rivals)  # drawn from those who remain
        total += [belief * own, belief * (own + second)]
    return total


def test_elfs_single_lottery_is_truthful_for_one_prize_and_not_for_two(client):
    chances = np.array([chances_of_a_prize(percent) for percent in range(101)])
    assert chances.argmax(axis=0).tolist() == [70, 52]
    said = soup_of(client.get("/mechanisms/elf/")).select_one("#two-prizes").text
    assert re.findall(r"[\d.]+%", said) == ["10%", "70%", "52%", *(f"{p:.1%}" for p in chances[[70, 52], 1])]


def test_a_peer_log_score_is_explained_by_chances_and_not_by_squared_errors(client):
    _, questions, _ = played_tournament()
    resolve_all(questions)
    page = soup_of(client.get("/t/cup/leaderboard/1/?mechanism=peer_log"))
    given, adds = (
        [cell.text.strip() for cell in page.select(f"[data-label^={label}]")] for label in ("Given", "Adds")
    )
    assert given == ["90.0%", "90.0%", "80.0%"]
    assert float(adds[0]) == pytest.approx((math.log(0.9) - math.log(0.7 * 0.5 * 0.2) / 3) / 3, abs=1e-4)
    assert "loss" not in page.main.text.lower()


@pytest.mark.parametrize(
    ("prizes", "amounts"), [([7_501, 7_500], ["75.01", "75.00"]), ([100_000, 7_500], ["1,000", "75"])]
)
def test_the_rules_write_every_prize_alike(prizes, amounts):
    rule = dict(rule_lines(make_tournament(prizes=prizes)))["Prizes"]
    assert re.findall(r"(\S+) USD", rule) == amounts
