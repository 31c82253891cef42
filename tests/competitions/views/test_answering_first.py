import pytest
from django.test import Client

from competitions.formats.questions.writing import update_question
from competitions.jobs.worker import sweep
from competitions.models import Forecast, UnsavedAnswers
from competitions.people.entrants import approve_entrant
from competitions.views.questions import forecasting
from tests.factories import (
    PASSWORD,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    work,
)
from tests.pages import form_values, notices, says, soup_of, submit
from tests.smtp import paths_in

pytestmark = pytest.mark.django_db

FORM, JOIN = "/t/cup/forecast/", "/t/cup/join/"
ANSWERS = {"forecast-1-0": "70", "reasoning-1": "Clouds", "forecast-2-0": "20"}
ACCOUNT = {"email": "ada@example.org", "name": "Ada", "password1": PASSWORD}


def answered(**settings):
    cup, visitor = make_tournament(**settings), Client()
    questions = [make_question(cup, closes_at=in_days(days)) for days in (1, 5)]
    assert submit(visitor, FORM, ANSWERS).redirect_chain == [(JOIN, 302)]
    return cup, questions, visitor


def saved():
    return [each.packed for each in Forecast.objects.order_by("question")]


def test_a_visitor_answers_signs_up_and_joins_and_the_answers_are_saved():
    _, _, visitor = answered()
    assert saved() == [] and form_values(visitor.get(FORM))["forecast-1-0"] == "70"
    assert form_values(Client().get(FORM))["forecast-1-0"] == ""
    assert visitor.post(f"/accounts/signup/?next={JOIN}", ACCOUNT).url == JOIN
    assert "saved" in says(submit(visitor, JOIN, {}))
    assert saved() == ["700000", "200000"] and not UnsavedAnswers.objects.exists()
    assert Forecast.objects.get(question__number=1).reasoning_text == "Clouds"


def test_they_survive_confirming_the_address_on_another_device(smtp):
    _, _, visitor = answered()
    visitor.post(f"/accounts/signup/?next={JOIN}", ACCOUNT)
    work()
    phone = Client()
    phone.post(paths_in(smtp.take()[0])[0])
    phone.post("/accounts/login/", {"login": ACCOUNT["email"], "password": PASSWORD})
    submit(phone, JOIN, {})
    assert saved() == ["700000", "200000"]


def test_they_count_from_joining_so_a_question_that_closed_meanwhile_is_named(set_clock):
    _, _, visitor = answered()
    set_clock(in_days(2))
    visitor.force_login(make_user())
    assert "Question 1" in says(submit(visitor, JOIN, {}))["late"] and saved() == ["200000"]


def test_a_question_that_changed_meanwhile_is_asked_again():
    cup, questions, visitor = answered()
    update_question(questions[0], host=host_of(cup), title="The opposite?")
    visitor.force_login(make_user())
    assert "not-saved" in says(submit(visitor, JOIN, {})) and saved() == []
    visitor.post(FORM, form_values(submit(visitor, FORM, {})))
    assert saved() == ["700000", "200000"] and not UnsavedAnswers.objects.exists()


def test_they_wait_for_approval_and_then_are_in_the_form():
    cup, _, visitor = answered(entry="approval")
    visitor.force_login(user := make_user())
    assert "answers-wait" in says(submit(visitor, JOIN, {}))
    approve_entrant(cup.entrants.get(), host=host_of(cup))
    submit(client_for(user), FORM, {})
    assert saved() == ["700000", "200000"]


def test_an_entrant_who_was_signed_out_sees_them_before_they_replace_anything():
    cup, questions, visitor = answered()
    forecast(entrant := make_entrant(cup), questions[0], 0.1)
    visitor.force_login(entrant.user)
    assert "not-saved" in says(visitor.get(JOIN, follow=True)) and saved() == ["100000"]


def test_on_a_shared_computer_they_can_be_declined():
    _, _, visitor = answered()
    visitor.force_login(make_user())
    visitor.post(JOIN, {"name": "Someone else"})
    assert saved() == [] and not UnsavedAnswers.objects.exists()


def test_a_wrong_answer_is_caught_at_once_pages_add_up_and_old_answers_go(monkeypatch, set_clock):
    monkeypatch.setattr(forecasting, "QUESTIONS_A_PAGE", 1)
    cup, visitor = make_tournament(), Client()
    make_question(cup), make_question(cup)
    assert (
        notices(submit(visitor, FORM, {"forecast-1-0": "170"}), "alert")
        and not UnsavedAnswers.objects.exists()
    )
    onward = submit(visitor, FORM, {"forecast-1-0": "70", "continue": ""}).redirect_chain[0][0]
    submit(visitor, onward, {"forecast-2-0": "20"})
    assert UnsavedAnswers.objects.get().answers.keys() == {"1", "2"}
    visitor.force_login(make_entrant(cup).user)
    assert "not-saved" in says(submit(visitor, FORM, {})) and UnsavedAnswers.objects.get().answers.keys() == {
        "2"
    }
    set_clock(in_days(15))
    sweep()
    assert not UnsavedAnswers.objects.exists()


def test_nobody_is_offered_a_form_that_they_could_not_save():
    cup = make_tournament(entry="invitation")
    make_question(cup)
    assert Client().get(FORM).url.startswith("/accounts/login/")
    assert Client().post(FORM, {"before_joining": "yes"}).url.startswith("/accounts/login/")
    assert client_for(make_user()).get(FORM).status_code == 403
    assert not soup_of(Client().get("/t/cup/")).select(f"a[href='{FORM}']")


@pytest.mark.parametrize("days", [2, 20])
def test_one_whose_question_closed_while_they_waited_for_approval_is_named_once(set_clock, days):
    cup, _, visitor = answered(entry="approval")
    visitor.force_login(user := make_user())
    submit(visitor, JOIN, {})
    set_clock(in_days(days))
    sweep()
    approve_entrant(cup.entrants.get(), host=host_of(cup))
    client = client_for(user)
    assert "not-saved" in says(client.get("/t/cup/"))
    assert "Question 1" in says(client.get(FORM))["late"] and "late" not in says(client.get(FORM))


def test_one_on_a_later_page_is_shown_to_an_entrant_who_was_signed_out(monkeypatch):
    monkeypatch.setattr(forecasting, "QUESTIONS_A_PAGE", 1)
    cup, visitor = make_tournament(), Client()
    make_question(cup), make_question(cup)
    visitor.post(f"{FORM}?back=2", form_values(visitor.get("/t/cup/questions/2/")) | {"forecast-2-0": "20"})
    visitor.force_login(make_entrant(cup).user)
    assert "Question 2" in says(visitor.get(f"{FORM}?page=1"))["not-saved"]
    page = visitor.get(JOIN, follow=True)
    assert "not-saved" in says(page)
    visitor.post(FORM, form_values(page))
    assert saved() == ["200000"] and not UnsavedAnswers.objects.exists()
