import pytest

from competitions.formats.questions.resolutions import unresolve_question
from competitions.people.entrants import approve_entrant, disqualify_entrant, label_bot
from competitions.publishing.corrections import withdraw_correction
from tests.competitions.api.calls import Caller, T
from tests.factories import client_for, host_of, refused, resolve, work
from tests.pages import soup_of
from tests.publishing import publish, reopen, seal

from .worlds import ended


@pytest.mark.parametrize("stage", ["sealed", "published"])
def test_a_withdrawn_correction_stays_visible_and_the_last_seal_stands(stage):
    tournament, _, _ = ended()
    host = host_of(tournament)
    (seal if stage == "sealed" else publish)(tournament)
    reopen(tournament, "A false alarm")
    client_for(host).post("/t/cup/host/publish/correction/withdraw/")
    tournament.refresh_from_db()
    assert (tournament.stage, tournament.audit_log.latest("id").action) == (stage, "withdraw correction")
    page = soup_of(client_for().get("/t/cup/result/"))
    assert "A false alarm" in page.select_one("#withdrawn").text and not page.select("#correction")
    assert Caller(host).refused("POST", T + "corrections/withdrawal/") == (409, "wrong_stage")

    reopen(tournament, "Another")
    assert Caller(host).ok("POST", T + "corrections/withdrawal/")["withdrawn_at"]
    reopen(tournament, "A real one")
    assert seal(tournament).reason == "A real one"
    assert [bool(at) for at in Caller().listed(T + "corrections/", "withdrawn_at")] == [False, True, True]


@pytest.mark.parametrize("change", ["outcome", "undone", "entrant", "bot"])
def test_changes_must_be_put_back_first(change):
    tournament, questions, entrants = ended(mechanism="standard" if change == "bot" else "ftrl")
    host, first = host_of(tournament), publish(tournament)
    reopen(tournament)
    make, undo = {
        "outcome": (lambda: resolve(questions[3], 0), lambda: resolve(questions[3], 1)),
        "undone": (lambda: unresolve_question(questions[0], host=host), lambda: resolve(questions[0], 1)),
        "entrant": (
            lambda: disqualify_entrant(entrants[0], host=host, reason="Cheated"),
            lambda: approve_entrant(entrants[0], host=host),
        ),
        "bot": (
            lambda: label_bot(entrants[0], True, host=host, reason="A bot"),
            lambda: label_bot(entrants[0], False, host=host, reason="Not a bot"),
        ),
    }[change]
    make()
    with refused("changed"):
        withdraw_correction(tournament, host=host)
    undo()
    with refused("scoring_pending"):
        withdraw_correction(tournament, host=host)
    work("scoring")
    withdraw_correction(tournament, host=host)
    assert (tournament.stage, tournament.results.get()) == ("published", first)
