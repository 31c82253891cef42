"""What was built for questions, under a test set."""

import pytest

from tests.factories import client_for, host_of, make_entrant

from .worlds import API, make_test_set

pytestmark = pytest.mark.django_db


def test_the_pages_and_exports_of_questions_say_that_this_is_a_test_set():
    cup = make_test_set()
    host, entrant = client_for(host_of(cup)), client_for(make_entrant(cup).user)
    console = "export/questions.csv export/forecasts.csv compare/ questions/new/ questions/resolve-file/"
    pages = [host.get(f"/t/cup/host/{path}") for path in console.split()]
    pages += [
        entrant.get(f"/t/cup/{path}") for path in ("crowd/", "forecast/upload/", "forecast/template.csv")
    ]
    assert [page.status_code for page in pages] == [409] * 8
    answers = [host.get(f"{API}export/{table}.csv") for table in ("questions", "forecasts")]
    answers.append(host.post(API + "experiments/", {}, content_type="application/json"))
    assert [answer.json()["code"] for answer in answers] == ["wrong_format"] * 3
    assert not cup.audit_log.filter(action="export").exists()
