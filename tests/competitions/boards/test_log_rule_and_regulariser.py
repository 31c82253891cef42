import math

import pytest

from competitions.models import Run, Tournament
from competitions.tournaments.settings import update_tournament
from scoring import results
from tests.competitions.api.calls import Caller, T
from tests.competitions.formats.submissions.worlds import make_test_set
from tests.factories import (
    CHOICE,
    NUMERIC,
    SPREAD,
    board_rows,
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    played_tournament,
    refused,
    resolve_all,
    work,
)
from tests.pages import faults, form_values, says, soup_of, submit, text_of
from tests.publishing import publish

pytestmark = pytest.mark.django_db

BOARD, SETTINGS = "/t/cup/leaderboard/", "/t/cup/host/settings/"
LOG = {"rule": "log"}


def test_boards_explanations_and_rules_go_by_the_log_rule_and_the_panels_do_not():
    tournaments = []
    for slug, options in (("cup", LOG), ("plain", {})):
        tournament, questions, _ = played_tournament(slug, mechanism="standard", options=options)
        resolve_all(questions)
        tournaments.append(tournament)
    work(Run.Kind.ANALYSIS)
    ada = math.log(0.9 * 0.9 * 0.8) / math.log(0.001) / 3
    assert board_rows(tournaments[0])[0] == ("Ada", 1, pytest.approx(ada))
    for name in ("standard", "elf", "ftrl", "womac", "blend"):
        log, plain = (board_rows(each, mechanism=name) for each in tournaments)
        assert (log == plain) == (name in ("womac", "blend"))
        why = Caller().get(f"{T}leaderboard/1/?mechanism={name}")
        assert name == "ftrl" or why["total"] == pytest.approx(why["score"])
        assert all(row["luck"] is None for row in why["results"])
    assert "log loss" in says(client_for().get(BOARD))["meaning"]
    for path in (f"{BOARD}1/", "/t/cup/rules/"):
        text = text_of(client_for().get(path))
        assert "log loss" in text and "Brier score" not in text


@pytest.mark.parametrize("mechanism", ["standard", "elf", "ftrl"])
def test_a_result_is_published_from_the_board_that_was_shown(mechanism):
    options = LOG | {"regulariser": "quadratic", "eta": 0.24, "min_coverage": 0}
    tournament = make_tournament(mechanism=mechanism, options=options, randomness_source="Five dice")
    questions = [make_question(tournament, shape=CHOICE) for _ in range(6)]
    for name, numbers in (("Sure", (1, 0, 0)), ("Unsure", (0.002, 0.5, 0.498)), ("Wrong", (0, 1, 0))):
        entrant = make_entrant(tournament, name)
        for question in questions:
            forecast(entrant, question, *numbers)
    resolve_all(questions, [CHOICE.options[0]] * 6)
    work(Run.Kind.ANALYSIS)
    if mechanism == "ftrl":
        assert [score for _, _, score in board_rows(tournament, mechanism="ftrl")] == [1, 0, 0]
        assert "<0.0" not in text_of(client_for().get(BOARD))
        assert "exponent" not in text_of(client_for().get(f"{BOARD}1/")) + text_of(
            client_for().get("/t/cup/rules/")
        )
    publish(tournament)
    bundle = results.Bundle.from_bytes(client_for().get("/t/cup/result/1/bundle.zip").getvalue())
    assert results.verify(bundle).mismatch is None and bundle.seal.inputs.terms.rules.options["rule"] == "log"
    assert mechanism == "elf" or [place.entrant for place in bundle.result.places] == [1, 2, 3]
    assert client_for().get("/t/cup/result/").status_code == 200


def test_the_log_rule_and_a_question_of_numbers_refuse_each_other():
    tournament = make_tournament(mechanism="standard", options=LOG)
    for shape in (NUMERIC, SPREAD):
        with refused("unsupported_kind"):
            make_question(tournament, shape=shape)
    host = client_for(host_of(tournament))
    submit(host, SETTINGS, {"rule": "brier"})
    make_question(Tournament.objects.get(), shape=NUMERIC)
    assert "cannot score numeric questions" in text_of(submit(host, SETTINGS, LOG))
    assert Tournament.objects.get().options["rule"] == "brier"


@pytest.mark.parametrize("mechanism", ["womac", "blend", "peer_log"])
def test_a_mechanism_that_would_ignore_the_log_rule_refuses_it(mechanism):
    host = client_for(host_of(make_tournament(mechanism="standard", options=LOG)))
    assert faults(submit(host, SETTINGS, {"mechanism": mechanism})).keys() == {"rule"}


def test_a_test_set_takes_the_regulariser_but_not_the_log_rule():
    tournament = make_test_set(mechanism="ftrl", options={"regulariser": "quadratic"})
    assert "rule" not in form_values(client_for(host_of(tournament)).get(SETTINGS))
    with refused("bad_option"):
        update_tournament(tournament, host=host_of(tournament), options=LOG)


def test_both_options_are_folded_away_in_the_form():
    form = soup_of(client_for(host_of(make_tournament())).get(SETTINGS))
    assert len(form.select("details:not([open]) :is([name=rule], [name=regulariser])")) == 2
