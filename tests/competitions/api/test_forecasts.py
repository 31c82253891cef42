from datetime import timedelta

import pytest

from competitions.core import limits
from competitions.formats.questions.forecasts.taking import insert_forecasts
from competitions.models import Forecast
from competitions.people.entrants import disqualify_entrant
from tests.factories import host_of, in_days, make_entrant, make_question, make_tournament, make_user

from .calls import Caller, T

ONE, BATCH = T + "forecasts/", T + "forecasts/batch/"
RAIN = {"question": "rain", "probability": 0.7}
DEGREES = {"question": "degrees", "value": 12.5}
COLOUR = {"question": "colour", "probabilities": {"Red": 0.5, "Green": 0.3, "Blue": 0.2}}


def test_each_kind_reads_back_as_it_was_sent(ada):
    silent = {"note": "", "reasoning": ""}
    sent = [RAIN | {"note": "<b>é</b> 🌧", "reasoning": "*Clouds*"}, DEGREES | silent, COLOUR | silent]
    answers = [ada.ok("POST", ONE, forecast) for forecast in sent]
    assert ada.get(ONE)["results"] == answers
    assert [{name: value for name, value in each.items() if name != "made_at"} for each in answers] == sent


def test_options_match_in_any_order_and_case_and_thirds_are_rescaled(ada):
    shuffled = ada.ok("POST", ONE, COLOUR | {"probabilities": {"blue": 0.2, "RED": 0.5, "Green": 0.3}})
    assert shuffled["probabilities"] == COLOUR["probabilities"]
    thirds = ada.ok("POST", ONE, COLOUR | {"probabilities": {"Red": 0.33, "Green": 0.33, "Blue": 0.33}})
    assert set(thirds["probabilities"].values()) == {0.333333}


def test_history_is_ones_own_and_can_be_cut_to_the_latest(cup, ada):
    Caller(make_entrant(cup, "Ben").user).ok("POST", ONE, RAIN | {"probability": 0.1})
    for forecast in (RAIN, DEGREES, RAIN | {"probability": 1}):
        ada.ok("POST", ONE, forecast)
    assert ada.listed(ONE + "?question=rain", "probability") == [0.7, 1]
    assert ada.listed(ONE + "?latest=true", "question") == ["degrees", "rain"]
    assert ada.listed(ONE + "?latest=true&question=rain", "probability") == [1]


def test_history_goes_by_time_across_pages_with_untimed_forecasts_first(cup, ada):
    entrant, rain, day = cup.entrants.get(), cup.questions.get(key="rain"), in_days(-1)
    times = {4: day, 1: None, 3: in_days(-2), 5: day, 2: None}  # by tenths of probability, as stored
    insert_forecasts((entrant.pk, rain.pk, f"{tenths}00000", at, "") for tenths, at in times.items())
    pages = [ada.ok("GET", f"{ONE}?page_size=1&page={page}")["results"] for page in range(1, 6)]
    assert [each["probability"] for [each] in pages] == [0.1, 0.2, 0.3, 0.4, 0.5]


NOT_PROBABILITIES = b'NaN Infinity -Infinity 1.5 70 -0.1 "150%" "0.7" true null [0.7] 1e999999 1e-999999'
BAD_FORECASTS = [
    *(
        (b'{"question": "rain", "probability": %s}' % number, "bad_value", "rain")
        for number in NOT_PROBABILITIES.split()
    ),
    (b'{"question": "degrees", "value": 1%s}' % (b"0" * 1000), "bad_value", "degrees"),
    (b'{"question": "degrees", "value": 150.001}', "bad_value", "degrees"),
    (b'{"question": "degrees", "probability": 0.5}', "bad_value", "degrees"),
    (b'{"question": "rain"}', "bad_value", "rain"),
    (b'{"question": "rain", "probability": 0.5, "value": 1}', "bad_value", "rain"),
    *(
        (b'{"question": "colour", "probabilities": %s}' % shares, "bad_value", "colour")
        for shares in (
            b'{"Red": 0.5, "Green": 0.3, "Pink": 0.2}',
            b'{"Red": 0.5, "Green": 0.5}',
            b'{"Red": 0.5, "Green": 0.5, "Blue": 0.5}',
            b'{"Red": 0.1, "red": 0.5, "Green": 0.3, "Blue": 0.2}',
            b'{"Red": true, "Green": false, "Blue": false}',
            b'{"Red": NaN, "Green": 0.5, "Blue": 0.5}',
            b'{"\\ud800": 1}',
            b"[0.5, 0.3, 0.2]",
        )
    ),
    (b'{"question": "rain", "probability": 0.1, "probability": 0.9}', "duplicate", "probability"),
    (b'{"question": "rain", "probability": 0.5, "made_at": "2020-01-01T00:00:00Z"}', "unknown_field", "rain"),
    (b'{"question": "rain", "probability": 0.5, "note": "a\\u0000"}', "bad_note", "rain"),
    (b'{"question": "rain", "probability": 0.5, "note": "\\udc00"}', "bad_note", "rain"),
    (b'{"question": "rain", "probability": 0.5, "note": "%s"}' % (b"x" * 2001), "bad_note", "rain"),
    (b'{"question": "elsewhere", "probability": 0.5}', "unknown_question", "elsewhere"),
]


def test_a_bad_forecast_is_named_and_nothing_is_saved(ada):
    make_question(make_tournament("other"), key="elsewhere")
    for body, code, item in BAD_FORECASTS:
        assert ada.refused("POST", ONE, body) == (400, code, item), body
        batch = b'{"forecasts": [{"question": "degrees", "value": 1}, %s]}' % body
        assert ada.refused("POST", BATCH, batch) == (400, code, item), body
    assert not Forecast.objects.exists()


def test_a_forecast_with_no_readable_key_is_named_by_its_place(ada):
    for key in (None, 1, "a\0", "\ud800", "k" * 201):
        assert ada.refused("POST", ONE, RAIN | {"question": key}) == (400, "invalid", "question")
        batch = {"forecasts": [RAIN, {"question": key}]}
        assert ada.refused("POST", BATCH, batch) == (400, "invalid", "forecasts[1].question")
    assert ada.refused("POST", BATCH, {"forecasts": [RAIN, None]}) == (400, "invalid", "forecasts[1]")
    assert ada.refused("POST", ONE, [RAIN]) == (400, "invalid", "body")


def test_a_batch_is_all_or_nothing(ada):
    wrong = [RAIN | {"probability": 2}, COLOUR, DEGREES | {"value": -51}]
    assert ada.refused("POST", BATCH, {"forecasts": wrong}) == (400, "bad_value", "rain", "degrees")
    assert ada.refused("POST", BATCH, {"forecasts": [RAIN, DEGREES, RAIN]}) == (400, "duplicate", "rain")
    for forecasts in ([], [RAIN] * (limits.BATCH + 1), RAIN):
        assert ada.refused("POST", BATCH, {"forecasts": forecasts}) == (400, "invalid", "forecasts")
    assert not Forecast.objects.exists()

    stored = ada.ok("POST", BATCH, {"forecasts": [RAIN, COLOUR, DEGREES]})["forecasts"]
    assert len(stored) == 3
    assert stored == ada.get(ONE)["results"]


def test_the_close_is_exact_and_one_late_forecast_refuses_its_batch(cup, ada, set_clock):
    close = make_question(cup, key="soon", closes_at=in_days(1)).closes_at
    soon = RAIN | {"question": "soon"}
    set_clock(close - timedelta(microseconds=1))
    ada.ok("POST", ONE, soon)
    set_clock(close)
    assert ada.refused("POST", ONE, soon) == (409, "closed", "soon")
    assert ada.refused("POST", BATCH, {"forecasts": [RAIN, soon]}) == (409, "closed", "soon")
    assert Forecast.objects.count() == 1


@pytest.mark.parametrize("hiding", [{"draft": True}, {"opens_at": in_days(365)}])
def test_a_question_that_has_not_opened_is_answered_like_one_that_does_not_exist(cup, ada, hiding):
    probes = [{"question": "hidden", "probability": 0.5}, {"question": "hidden", "value": 7}]
    before = [ada.send("POST", ONE, probe).content for probe in probes]
    make_question(cup, key="hidden", **hiding)
    assert [ada.send("POST", ONE, probe).content for probe in probes] == before


@pytest.mark.parametrize(("path", "body"), [(ONE, RAIN), (BATCH, {"forecasts": [RAIN]})])
def test_a_retry_is_stored_once_even_after_the_close(cup, host, ada, path, body):
    keyed = {"headers": {"Idempotency-Key": "attempt 1"}}
    first = ada.send("POST", path, body, **keyed)
    Caller(make_entrant(cup, "Ben").user).ok("POST", path, body, **keyed)
    host.ok("PUT", T + "questions/1/resolution/", {"outcome": "yes"})
    retry = ada.send("POST", path, body, **keyed)

    assert (retry.status_code, retry.content) == (201, first.content)
    assert (first.get("Idempotent-Replayed"), retry.get("Idempotent-Replayed")) == (None, "true")
    assert sorted(Forecast.objects.values_list("entrant__name", flat=True)) == ["Ada", "Ben"]
    assert ada.refused("POST", ONE, DEGREES, **keyed) == (409, "idempotency_key_reused", "Idempotency-Key")


def test_a_refused_request_does_not_use_up_its_key(host, ada):
    keyed = {"headers": {"Idempotency-Key": "k"}}
    host.ok("PUT", T + "questions/1/resolution/", {"outcome": "yes"})
    assert ada.refused("POST", ONE, RAIN, **keyed)[1] == "closed"
    ada.ok("POST", ONE, DEGREES, **keyed)


def test_an_unstorable_idempotency_key_is_refused(ada):
    for key, code in (("k" * 201, "too_long"), ("a\0b", "invalid")):
        headers = {"Idempotency-Key": key}
        assert ada.refused("POST", ONE, RAIN, headers=headers) == (400, code, "Idempotency-Key")


def test_a_disqualified_entrant_or_an_outsider_cannot_forecast(cup, ada, visitor):
    ada.ok("POST", ONE, RAIN)
    disqualify_entrant(cup.entrants.get(), host=host_of(cup), reason="Two accounts")
    assert visitor.refused("POST", ONE, RAIN) == (401, "not_authenticated")
    for caller in (ada, Caller(make_user())):
        assert caller.refused("POST", ONE, RAIN) == (403, "not_an_entrant")
    assert ada.listed(ONE, "question") == ["rain"]
