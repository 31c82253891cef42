import pytest

from competitions.core.errors import Invalid
from competitions.experiments.comparisons import run_experiment, start_experiment
from competitions.jobs.runs import LostLease, claim
from competitions.jobs.worker import perform_run
from competitions.models import AuditEntry, Run, Tournament
from tests.demo import create_demo
from tests.factories import client_for, host_of, make_user, played_tournament, resolve, resolve_all, work
from tests.pages import soup_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def host():
    create_demo()
    work()
    return make_user(is_superuser=True)


def compare(host, **asked):
    asked = {"train": [5], "test": 4, "splits": 3, "mechanisms": ["womac"]} | asked
    return start_experiment(Tournament.objects.get(slug="demo"), host=host, **asked)


def state_of(run):
    return Run.objects.get(pk=run.pk).state


@pytest.mark.parametrize(("queue", "scoring"), [(None, "done"), ("scoring", "pending")])
def test_a_comparison_does_the_work_that_waits_in_its_queue(host, settings, queue, scoring):
    settings.BRIERPATCH = settings.BRIERPATCH | {"SCORING_QUEUE": queue, "BACKGROUND_QUEUE": None}
    comparison = compare(host)
    cup, questions, _ = played_tournament()
    resolve_all(questions[:3])
    resolve(questions[3], 1)
    other = start_experiment(cup, host=host_of(cup), train=[], test=None, splits=1, mechanisms=[])
    perform_run(comparison.pk)
    assert (state_of(comparison), state_of(other)) == ("done", "pending")
    assert cup.runs.filter(kind="scoring").latest("id").state == scoring
    assert not Run.objects.filter(state="pending").exclude(kind__in=["experiment", "scoring", "crowd"])


def test_the_page_cancels_a_comparison_and_another_can_start(host):
    comparison, client = compare(host), client_for(host)
    action = soup_of(client.get("/t/demo/host/compare/")).select_one("#experiment form")["action"]
    for _ in range(2):
        assert "cancelled" in soup_of(client.post(action, follow=True)).select_one("#experiment").text
    perform_run(comparison.pk)
    assert state_of(comparison) == "cancelled"
    assert AuditEntry.objects.filter(action="cancel comparison").count() == 1
    assert compare(host).state == "pending"


def test_the_api_cancels_one_that_is_running(host, monkeypatch):
    monkeypatch.setattr("competitions.experiments.comparisons.WORK_SECONDS", 0)
    run, answers = claim(compare(host, splits=1000).pk), []
    path = f"/api/v1/tournaments/demo/experiments/{run.pk}/cancel/"

    def cancel():
        answers.append(client_for(host).post(path, {}, "application/json").json()["state"])

    with pytest.raises(LostLease):
        run_experiment(run, make_way=cancel)
    assert answers == ["cancelled"]


def test_the_cap_counts_a_fitted_learner(host):
    large = {"train": list(range(2, 11)), "splits": 1000}
    waiting = compare(host, **large)
    Tournament.objects.filter(slug="demo").update(options={"learner": "logistic"})
    perform_run(waiting.pk)
    assert state_of(waiting) == "failed"
    with pytest.raises(Invalid) as refused:
        compare(host, **large)
    assert (refused.value.code, refused.value.faults[0].item) == ("too_many", "splits")
