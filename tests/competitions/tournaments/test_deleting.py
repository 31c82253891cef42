import pytest

from competitions.models import Forecast, Submission, Tournament
from tests.competitions.formats.submissions.worlds import (
    SOLUTION,
    make_test_set,
    pass_deadline,
    send,
    set_solution,
)
from tests.factories import client_for, forecast, host_of, make_entrant, played_tournament, resolve_all
from tests.pages import figures, submit

pytestmark = pytest.mark.django_db


def test_a_page_says_what_would_be_lost_and_then_deletes_an_unsealed_tournament():
    tournament, questions, entrants = played_tournament()
    forecast(entrants[0], questions[0], 0.4, reasoning="Because")
    resolve_all(questions)
    client, path = client_for(host_of(tournament)), "/t/cup/host/settings/delete/"
    page = client.get(path)
    assert page.status_code == 200 and figures(page, "lost") == {"4", "17"}
    submit(client, path, {"slug": "yes"})
    assert Tournament.objects.exists()
    submit(client, path, {"slug": "cup"})
    assert not Tournament.objects.exists() and not Forecast.objects.exists()


def test_the_api_deletes_an_unsealed_test_set_with_its_submissions(set_clock):
    cup, other = make_test_set(), make_test_set("other")
    for each in cup, other:
        send(make_entrant(each), 1, 0, 1, 0)
    pass_deadline(cup, set_clock)
    assert client_for(host_of(cup)).delete("/api/v1/tournaments/cup/").status_code == 204
    assert Submission.objects.get().entrant.tournament == Tournament.objects.get() == other


def test_corrected_scores_go_with_their_test_set():
    cup = make_test_set()
    send(make_entrant(cup), 1, 0, 1, 0)
    set_solution(cup, SOLUTION.replace("1,1,", "1,0,"))
    assert client_for(host_of(cup)).delete("/api/v1/tournaments/cup/").status_code == 204
    assert not Submission.objects.exists()
