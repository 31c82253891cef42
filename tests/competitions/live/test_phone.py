from datetime import timedelta

import pytest
from django.utils import timezone

from competitions.core.arrival import ARRIVED_AT
from competitions.formats.questions.writing import update_question
from competitions.models import Forecast
from competitions.views.live import scene
from config.web_server import FORECAST_PATH
from tests.factories import SPREAD, client_for, forecast, make_entrant, make_user
from tests.pages import says, soup_of, submit

from .rounds import LIVE, STEP, Round, form_on, save

pytestmark = pytest.mark.django_db

AS_THE_SCRIPT = {"headers": {"Accept": "application/json"}}


def test_without_javascript_a_phone_saves_and_is_told_of_a_slip():
    round = Round(SPREAD, phones=1)
    [phone] = round.phones
    round.press()
    assert FORECAST_PATH.search(form_on(phone, "", "", "")[0])
    assert says(save(phone, "", "", ""))["refused"]
    refused = soup_of(save(phone, "60", "50", "40"))
    assert [box["value"] for box in refused.select(".answer input")] == ["40", "50", "60"]
    assert refused.select("[data-state=unsaved]") and not Forecast.objects.exists()
    assert says(save(phone, "40", "50", "60"))["state"] == "Saved: 50 mm"


def test_an_answer_that_races_the_timer_is_counted_or_refused(set_clock):
    round, start = Round(phones=7), timezone.now()
    set_clock(start)
    round.press(seconds="20")
    assert client_for().get(STEP)["Seconds-Left"] == "20.0"
    round.answer(*[10] * 5)
    forms = [form_on(phone, "90") for phone in round.phones[5:]]
    set_clock(start + timedelta(seconds=21))
    assert "5 answers" in says(round.screen())["room"]
    replies = [
        phone.post(*form, **AS_THE_SCRIPT, **{ARRIVED_AT: start.timestamp() + seconds}).json()
        for phone, form, seconds in zip(round.phones[5:], forms, (19.9, 20.1), strict=True)
    ]
    assert replies[0]["saved"] == ["90"] and "error" not in replies[0]
    assert replies[1]["saved"] is None and replies[1]["error"]
    assert "6 answers" in says(round.screen())["room"]
    assert "closed" in says(round.phones[6].post(*forms[1], follow=True))


def test_a_draft_can_be_neither_read_nor_answered():
    [phone] = Round(phones=1).phones
    assert phone.get(f"{LIVE}1/forecast/").status_code == 404
    assert phone.post(f"{LIVE}1/forecast/", {"forecast-1-0": "50"}).status_code == 404


def test_a_question_that_was_open_shows_the_earlier_answer_and_keeps_its_reasoning():
    round = Round()
    entrant, question = make_entrant(round.tournament), round.questions[0]
    phone = client_for(entrant.user)
    update_question(question, host=round.host, draft=False)
    forecast(entrant, question, 0.3, note="Mine", reasoning="Because")
    assert "/t/cup/forecast/" in phone.get(LIVE).text
    round.press()
    news = client_for().get(STEP).json()
    assert news["answeredElsewhere"] and phone.get(news["ownUrl"], **AS_THE_SCRIPT).json()["saved"] == ["30"]
    save(phone, "40")
    latest = Forecast.objects.latest("id")
    assert (latest.units, latest.note, latest.reasoning_text) == ((400_000,), "Mine", "Because")


def test_every_phone_gets_the_same_news_and_asking_costs_no_query(monkeypatch, django_assert_num_queries):
    round = Round(phones=2)
    round.press()
    version = client_for().get(STEP).json()["version"]
    round.answer(30)
    assert round.phones[0].get(STEP).content == client_for().get(STEP).content
    monkeypatch.setattr(scene, "FRESH_SECONDS", 60)
    try:
        round.phones[0].get(STEP)
        with django_assert_num_queries(0):
            assert round.presenter.get(STEP, {"seen": version}).content == b""
            assert round.phones[1].get(STEP).json()["version"] == version
        round.press()
        assert round.phones[1].get(STEP, {"seen": version}).json()["step"] == "closed"
    finally:
        scene.forget_scene("cup")


def test_without_walk_ins_an_account_joins_as_usual_and_comes_back():
    round, phone = Round(walk_ins=False), client_for(make_user("Ada"))
    round.press()
    assert submit(phone, phone.get(LIVE).url, {}).redirect_chain[-1][0] == LIVE
    assert says(save(phone, "80"))["state"] == "Saved: 80%"
