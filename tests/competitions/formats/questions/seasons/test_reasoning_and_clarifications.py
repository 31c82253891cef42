import pytest

from competitions.formats.questions.files.tournament import read_tournament
from competitions.formats.questions.imports import import_tournament
from competitions.models import Reasoning
from competitions.people.own_data import delete_own_data
from competitions.tables.source import Source
from competitions.tournaments.settings import delete_tournament
from tests.factories import (
    CHOICE,
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    resolve,
    work,
)
from tests.pages import form_values, notices, previewed, says, submit
from tests.publishing import publish

pytestmark = pytest.mark.django_db

API, FORM, JSON = "/api/v1/tournaments/cup/", "/t/cup/forecast/", {"content_type": "application/json"}


@pytest.fixture
def cup():
    return make_tournament(mechanism="standard")


def read(user=None):
    client = client_for(user)
    texts = [each["reasoning"] for each in client.get(f"{API}questions/1/reasoning/").json()["results"]]
    assert ("reasoning" in says(client.get("/t/cup/questions/1/"))) == bool(texts)
    return texts


@pytest.mark.parametrize("private", [False, True])
def test_others_read_the_reasoning_of_a_forecast_once_they_may_see_it(cup, private):
    question, ada, ben = (
        make_question(cup, private=private),
        make_entrant(cup, "Ada"),
        make_entrant(cup, "Ben"),
    )
    forecast(ada, question, 0.2, reasoning="Second thoughts follow")
    forecast(ada, question, 0.7, reasoning="**Clouds**", note="Mine alone")
    forecast(ben, question, 0.2, reasoning="Withdrawn with its forecast")
    forecast(ben, question, 0.3)
    assert read(ben.user) == read() == [] and len(read(host_of(cup))) == 2
    resolve(question, 1)
    if private:
        forecast(ada, question, 1, reasoning="After the cutoff")
        assert read(ben.user) == []
        publish(cup)
    assert read(ben.user) == read() == ["**Clouds**"]
    page = client_for().get("/t/cup/questions/1/").text
    assert "<strong>Clouds</strong>" in page and "Mine alone" not in page


def test_a_host_hides_it_for_good_or_shows_it_again_and_it_goes_with_its_authors_data(cup):
    question, ada, host = make_question(cup), make_entrant(cup, "Ada"), client_for(host_of(cup))
    forecast(ada, question, 0.7, reasoning="Rude")
    host.post("/t/cup/host/questions/1/reasoning/1/")
    forecast(ada, question, 0.8, reasoning="Rude again")
    resolve(question, 1)
    assert read() == [] and "Rude" not in host.get(f"{API}export/forecasts.csv").getvalue().decode()
    assert "Rude again" in client_for(ada.user).get("/t/cup/questions/1/").text
    assert host.put(f"{API}questions/1/reasoning/1/", {"hidden": False}, **JSON).status_code == 204
    assert read() == ["Rude again"] and cup.audit_log.filter(action__endswith="reasoning").count() == 2
    assert "Rude again" in client_for(ada.user).get("/account/data.json").text
    delete_own_data(ada.user)
    assert not Reasoning.objects.exists() and question.forecasts.count() == 2


def test_each_door_takes_it_up_to_the_limit_and_the_form_carries_it_to_an_update(cup):
    make_question(cup)
    client, longest = client_for(make_entrant(cup).user), "é\n" * 9_999 + "é."

    def stored():
        return [each["reasoning"] for each in client.get(f"{API}forecasts/").json()["results"]]

    def by_api(text):
        return client.post(
            f"{API}forecasts/", {"question": "q1", "probability": 0.5, "reasoning": text}, **JSON
        )

    assert (by_api(longest + "!").status_code, by_api(longest).status_code) == (400, 201)
    submit(client, FORM, {})
    submit(client, FORM, {"forecast-1-0": "60"})
    too_long = submit(client, FORM, {"reasoning-1": longest + "!"})
    assert notices(too_long, "alert") and form_values(too_long)["reasoning-1"].endswith("!")
    preview = previewed(client, f"{FORM}upload/", 'question,probability,reasoning\nq1,0.6,"Same, but why"\n')
    client.post(preview.redirect_chain[-1][0])
    assert stored() == [longest, longest, "Same, but why"]


def test_a_page_of_long_reasoning_stays_small_enough_to_send(cup, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE, entrant = 100_000, make_entrant(cup)
    for _ in range(6):
        forecast(entrant, make_question(cup), 0.5, reasoning="x" * 20_000)
    assert "saved" in says(submit(client_for(entrant.user), FORM, {"forecast-1-0": "60"}))


def test_reasoning_and_clarifications_survive_an_export_and_an_import(cup):
    question, host = make_question(cup, shape=CHOICE, description="At noon."), client_for(host_of(cup))
    forecast(make_entrant(cup, "Ada"), question, 0.5, 0.5, 0, reasoning="=Two lines,\nwith a comma")
    host.post(f"{API}questions/1/clarifications/", {"text": "Local noon."}, **JSON)
    files = [
        Source(name, host.get(f"{API}export/{name}.csv").getvalue()) for name in ("forecasts", "questions")
    ]
    copy = import_tournament("copy", read_tournament(*files), host=host_of(cup))
    copied = copy.questions.get()
    assert copied.forecasts.get().reasoning_text == "=Two lines,\nwith a comma"
    assert copied.description.startswith("At noon.") and copied.description.endswith("Local noon.")
    delete_tournament(copy, host=host_of(cup))
    assert Reasoning.objects.count() == 1


def test_a_clarification_is_pinned_and_only_those_who_answered_are_told(cup, settings, mailoutbox):
    settings.BRIERPATCH = settings.BRIERPATCH | {
        "SEND_MAIL": True,
        "SITE_URL": "http://testserver",
        "NOTICE_USERS": {},
    }
    question, ada, ben = make_question(cup), make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    forecast(ada, question, 0.7)
    stale = form_values(client_for(ben.user).get(FORM))
    client_for(host_of(cup)).post("/t/cup/host/questions/1/clarify/", {"text": "Drizzle *counts*."})
    work()

    assert [(mail.to, "Drizzle *counts*." in mail.body) for mail in mailoutbox] == [([ada.user.email], True)]
    assert "Drizzle counts" in says(client_for().get("/t/cup/questions/1/"))["clarification"]
    assert (
        client_for().get(f"{API}questions/").json()["results"][0]["clarifications"][0]["text"]
        == "Drizzle *counts*."
    )
    for path in "/t/cup/", FORM:
        assert ["clarified" in says(client_for(each.user).get(path)) for each in (ada, ben)] == [True, False]
    assert notices(client_for(ben.user).post(FORM, stale | {"forecast-1-0": "10"}), "alert")
    forecast(ada, question, 0.9)
    assert "clarified" not in says(client_for(ada.user).get("/t/cup/"))


@pytest.mark.parametrize(
    ("fields", "text", "status"), [({"draft": True}, "Why", 409), ({}, " ", 400), ({}, "x" * 20_000, 400)]
)
def test_a_clarification_that_cannot_stand_is_refused(cup, fields, text, status):
    question = make_question(cup, **fields)
    answer = client_for(host_of(cup)).post(f"{API}questions/1/clarifications/", {"text": text}, **JSON)
    assert (answer.status_code, question.clarifications.count()) == (status, 0)
