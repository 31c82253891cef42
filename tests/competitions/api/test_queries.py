from django.db import connection
from django.test.utils import CaptureQueriesContext

from competitions.api.schema import openapi_schema
from competitions.formats.questions.writing import update_question
from competitions.models import Run
from competitions.people.entry import take_role
from competitions.people.invitations import create_invitation
from tests.competitions.discussion.talking import say
from tests.factories import (
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    resolve,
    work,
)

from .calls import ROOT, T


def queries(caller, method, path, body=None):
    with CaptureQueriesContext(connection) as made:
        caller.ok(method, path, body)
    return len(made)


def grow(cup, count):
    """Adds to every list."""
    for _ in range(count):
        question, co_host = make_question(cup), make_user()
        make_tournament(f"cup{question.number}")
        take_role(create_invitation(cup, host=host_of(cup), role="host"), co_host)
        create_invitation(cup, host=co_host)
        update_question(question, host=co_host, title="Reworded")
        for entrant in (cup.entrants.get(name="Ada"), make_entrant(cup)):
            forecast(entrant, question, 0.5)
        for thread in cup, cup.questions.get(number=1):
            say(thread, entrant.user, "And", to=say(thread, entrant.user, "So"))
        resolve(question, 1)
        work(Run.Kind.SCORING)


def test_every_list_makes_a_constant_number_of_queries(cup, host, ada):
    lists = {
        path.removeprefix(ROOT).format(slug="cup", number=1): ada if get["x-who"] == "Entrants" else host
        for path, methods in openapi_schema()["paths"].items()
        if "{" not in path.replace("{slug}", "").replace("{number}", "")
        if (get := methods.get("get")) and "page" in [each["name"] for each in get.get("parameters", [])]
    }
    for path in "files/", "submissions/", "submission-log/", "baselines/":
        del lists[T + path]  # tests/every_route has a test set
    del lists["me/record/"]  # it has its page inside it, and tests/every_route counts its queries
    lists |= {T + "forecasts/?latest=true": ada, T + "questions/?status=resolved": ada}

    def measure():
        sizes = {path: len(caller.get(path)["results"]) for path, caller in lists.items()}
        return sizes, {path: queries(caller, "GET", path) for path, caller in lists.items()}

    grow(cup, 1)
    small, few = measure()
    grow(cup, 3)
    large, many = measure()
    assert sum(large[path] > small[path] > 0 for path in lists) >= 12, (small, large)
    assert many == few


def test_a_batch_makes_one_query_more_than_one_forecast(cup, host, ada):
    cup.runs.create(kind="crowd")  # which both then share
    keys = [f"k{number}" for number in range(50)]
    host.ok("POST", T + "questions/batch/", {"questions": [{"key": key, "title": key} for key in keys]})
    forecasts = [{"question": key, "probability": 0.5} for key in keys]
    single = queries(ada, "POST", T + "forecasts/", forecasts[0])
    assert queries(ada, "POST", T + "forecasts/batch/", {"forecasts": forecasts}) == single + 1
