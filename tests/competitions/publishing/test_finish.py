"""“Finish” takes a tournament with nothing at stake from its open questions to a result that verifies."""

import pytest
from django.utils import timezone

from competitions.jobs.runs import claim, release_abandoned_runs
from competitions.jobs.worker import perform_run
from competitions.models import Run
from competitions.publishing.archives import archived
from competitions.publishing.corrections import withdraw_correction
from competitions.publishing.finish import plan_finish, request_finish
from competitions.publishing.seals import receipt_of
from tests import publishing
from tests.competitions.api.calls import Caller, T
from tests.competitions.formats.submissions.worlds import SOLUTION, make_test_set, send
from tests.competitions.publishing.worlds import attempt, ended, verified, winners, with_copies
from tests.factories import (
    client_for,
    host_of,
    in_days,
    make_entrant,
    make_question,
    played_tournament,
    refused,
    resolve,
    work,
)
from tests.pages import form_values, notices, says, soup_of

PAGE = "/t/cup/host/publish/finish/"


def finish(tournament):
    return request_finish(tournament, host=host_of(tournament))


def finished(tournament):
    finish(tournament)
    work()
    tournament.refresh_from_db()
    return tournament.results.get()


def notes(tournament):
    return {note.code: note.message for note in plan_finish(tournament).notes}


def require_verifies(folder, result, entrant):
    verified(folder, archived(result.bundle_id), receipt_of(result.seal, entrant).to_bytes())


def half_played():
    """One question is resolved, two are open, one is held for its close, and two have never opened."""
    tournament, questions, entrants = played_tournament(mechanism="standard", closes_at=in_days(9))
    resolve(questions[0], 1)
    resolve(questions[3], 1, known_at="hosts_only")
    make_question(tournament, title="Unused", draft=True)
    make_question(tournament, title="Later", opens_at=in_days(1))
    return tournament, questions, entrants


def test_it_says_what_it_will_do_and_does_that(tmp_path, set_clock):
    tournament, _, entrants = half_played()
    said = notes(tournament)
    assert "“Question 2”, “Question 3”" in said["annuls_questions"]
    assert "“Question 4”" in said["resolves_questions"]
    assert "“Unused”, “Later”" in said["leaves_out_questions"]

    result = finished(tournament)
    set_clock(in_days(2))
    ends = [(each.draft, str(each.resolution)) for each in tournament.questions.all()]
    assert ends == [(False, text) for text in ("Yes", "Annulled", "Annulled", "Yes")] + [(True, "None")] * 2
    assert winners(result)[0] == entrants[0].number
    require_verifies(tmp_path, result, entrants[0])
    assert tournament.audit_log.get(action="finish").reason == " ".join(said.values())


def test_corrections_still_work_around_the_drafts(tmp_path):
    tournament, questions, entrants = half_played()
    finished(tournament)
    publishing.reopen(tournament)
    withdraw_correction(tournament, host=host_of(tournament))
    publishing.reopen(tournament)
    with refused("wrong_stage"):
        finish(tournament)
    for question in questions[0], questions[3]:
        resolve(question, 0)
    corrected = publishing.publish(tournament)
    assert (corrected.version, winners(corrected)[0]) == (2, entrants[3].number)
    require_verifies(tmp_path, corrected, entrants[0])


def test_a_test_set_ends_early_and_keeps_what_arrived(tmp_path, set_clock):
    tournament = make_test_set(mechanism="standard", solution=SOLUTION + "6,,Private\n")
    ada, ben = make_entrant(tournament, "Ada"), make_entrant(tournament, "Ben")
    now = timezone.now()
    set_clock(in_days(0.001))  # a server whose clock is fast takes Ben's
    send(ben, 1, 0, 1, 0, 0.5)
    set_clock(now)
    send(ada, 1, 0, 0.5, 0.5, 0.5)
    assert list(notes(tournament)) == ["ends_early", "blank_targets"]
    finish(tournament)
    with refused("closed"):
        send(ada, 1, 0, 1, 0, 0.5)
    set_clock(in_days(1))
    result = finished(tournament)
    assert winners(result)[0] == ben.number
    assert "closes_at" in tournament.amendments.get().changes
    require_verifies(tmp_path, result, ben)


def test_look_alikes_are_kept_and_logged():
    tournament, _, _ = with_copies(mechanism="standard")
    finished(tournament)
    assert tournament.audit_log.filter(action="keep look-alikes").count() == 2


@pytest.mark.parametrize("settings", [{"prizes": [500]}, {"mechanism": "elf"}])
def test_prizes_and_lotteries_go_the_long_way(settings):
    tournament, _, _ = played_tournament(**settings)
    with refused("prizes_or_lottery"):
        finish(tournament)


def test_with_no_outcome_it_annuls_nothing():
    tournament, _, _ = played_tournament()
    with refused("no_outcomes"):
        finish(tournament)
    assert not tournament.questions.exclude(resolution=None).exists()


def test_a_second_request_gets_the_same_run():
    tournament, _, _ = ended()
    run = finish(tournament)
    assert finish(tournament) == run
    work()
    assert finish(tournament) == run
    assert tournament.audit_log.filter(action="finish").count() == tournament.results.count() == 1


def test_it_waits_for_scoring_and_outlives_its_worker(set_clock):
    tournament, _, _ = half_played()
    run = finish(tournament)
    for _ in range(5):
        assert attempt(run).state == Run.State.PENDING
        set_clock(in_days(0.001))
    work(Run.Kind.SCORING)
    claim(run.pk)
    release_abandoned_runs(at_once=True)
    set_clock(in_days(0.001))
    perform_run(run.pk)
    assert tournament.results.count() == 1


def test_it_stops_if_a_question_opens_meanwhile_and_can_be_asked_for_again():
    tournament, _, _ = ended()
    run = finish(tournament)
    make_question(tournament, key="afterthought")
    failed = attempt(run)
    assert failed.state == Run.State.FAILED
    assert "afterthought" in failed.error
    assert finished(tournament).version == 1


def test_the_page_confirms_then_shows_progress_and_the_end():
    tournament, _, _ = half_played()
    make_question(tournament, title="<b>Bold</b>", draft=True)
    host = client_for(host_of(tournament))
    assert "may-finish" in says(host.get("/t/cup/host/publish/"))
    page = host.get(PAGE)
    assert {"annuls_questions", "resolves_questions", "leaves_out_questions"} <= set(says(page))
    assert not soup_of(page).select("main b")
    for _ in range(2):
        sent = host.post(PAGE, form_values(page), follow=True)
        assert "finishing" in says(sent) and not notices(sent, "alert")
    assert "to-finishing" in says(host.get("/t/cup/host/"))
    work()
    assert "finished" in says(host.post(PAGE, form_values(page), follow=True))


def test_a_stale_confirmation_annuls_nothing_that_it_did_not_name():
    tournament, _, _ = ended()
    host = client_for(host_of(tournament))
    assert soup_of(host.get("/t/cup/host/")).select_one("[data-says=to-publish] a")["href"] == PAGE
    shown = form_values(host.get(PAGE))
    make_question(tournament)
    assert "annuls_questions" in says(host.post(PAGE, shown, follow=True))
    assert not tournament.runs.filter(kind="finish").exists()


def test_the_page_shows_a_failed_step_and_offers_another_try():
    tournament, _, _ = ended()
    run, host = finish(tournament), client_for(host_of(tournament))
    Run.objects.create(tournament=tournament, kind="seal", state="failed", error="The disk is full.")
    assert attempt(run).error == "The disk is full."
    page = host.get(PAGE)
    assert "finish-failed" in says(page)
    host.post(PAGE, form_values(page))
    work()
    assert "finished" in says(host.get(PAGE))


def test_the_api_says_what_it_would_do_until_that_is_confirmed():
    tournament, _, _ = half_played()
    host = Caller(host_of(tournament))
    faults = host.send("POST", f"{T}finish/").json()["faults"]
    assert [each["code"] for each in faults] == [*notes(tournament), "publishes"]
    assert host.ok("POST", f"{T}finish/", {"confirmed": True})["kind"] == "finish"
    work()
    assert host.get(T)["stage"] == "published"
    assert len(Caller().get(f"{T}questions/")["results"]) == 4
