import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from competitions.boards.reading import load_board
from competitions.formats.questions.resolutions import annul_question
from competitions.formats.questions.writing import update_question
from competitions.models import Board, Ranking, Run, Tournament
from competitions.people.entrants import disqualify_entrant, remove_entrant
from competitions.publishing import sealing
from competitions.publishing.publication import request_publication
from competitions.publishing.sealing import request_seal
from competitions.tournaments.failed_runs import retry_run
from competitions.tournaments.settings import update_tournament
from tests.factories import (
    CHOICE,
    NUMERIC,
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_question,
    played_tournament,
    refused,
    resolve,
    resolve_all,
    work,
)
from tests.pages import figures, says, soup_of
from tests.publishing import draw, publish, reopen, review, seal

from .worlds import attempt, bundle_of, ended, verified, winners


def test_every_entrants_receipt_verifies_against_the_downloaded_bundle(tmp_path):
    tournament, questions, entrants = played_tournament(prizes=[500])
    host = host_of(tournament)
    colour, degrees = make_question(tournament, shape=CHOICE), make_question(tournament, shape=NUMERIC)
    forecast(entrants[0], colour, 0.2, 0.3, 0.5, note="A private thought")
    forecast(entrants[0], degrees, -12.5)
    forecast(entrants[0], questions[0], 0.95)
    resolve_all([*questions, colour, degrees], [1, 0, 1, 1, "Blue", 200])
    forecast(entrants[0], questions[3], 0.01)  # it looks open, but its outcome is known
    annul_question(questions[1], host=host, reason="Unclear")
    disqualify_entrant(entrants[2], host=host, reason="Cheated")
    remove_entrant(entrants[3], host=host, reason="Left")
    work(Run.Kind.SCORING)
    entrants.append(make_entrant(tournament, "Late"))
    seal(tournament)
    clients = [client_for(entrant.user) for entrant in entrants]
    receipts = [client.get("/t/cup/seals/1/receipt.json").content for client in clients]
    assert [each["units"] for each in json.loads(receipts[0])["private"]] == [[700_000], [10_000]]

    publish(tournament)
    download = client_for().get("/t/cup/result/1/bundle.zip")
    bundle = download.getvalue()
    assert int(download["Content-Length"]) == len(bundle)
    for client, receipt, count in zip(clients, receipts, [6, 4, 4, 4, 0], strict=True):
        assert f"{count} standing forecasts match the receipt" in verified(tmp_path, bundle, receipt)
        assert {str(count)} == figures(client.get("/t/cup/result/1/me/"), "agrees")
    shown = [row.td.text.strip() for row in soup_of(clients[0].get("/t/cup/result/1/me/")).select("tbody tr")]
    assert shown == ["95%", "10%", "80%", "70%", "Red: 20% · Green: 30% · Blue: 50%", "-12.5"]
    assert client_for(host).get("/t/cup/seals/1/receipt.json").status_code == 404
    assert client_for().get("/t/cup/seals/1/receipt.json").status_code == 302


def test_a_forecast_missing_from_the_bundle_is_pointed_out():
    tournament, questions, entrants = ended()
    publish(tournament)
    entrants[0].forecasts.create(
        question=questions[0], packed="1", made_at=questions[0].resolution.cutoff - timedelta(microseconds=1)
    )
    assert figures(client_for(entrants[0].user).get("/t/cup/result/1/me/"), "differs") == {"1"}


@pytest.mark.parametrize("mechanism", ["womac", "elf"])
def test_only_the_digest_depends_on_a_private_outcome_until_publication(mechanism, set_clock):
    seen, start = [], timezone.now()
    for slug, outcome in ("one", 1), ("two", 0):
        set_clock(start + timedelta(minutes=1))
        tournament, questions, entrants = played_tournament(slug, mechanism=mechanism)
        set_clock(start + timedelta(minutes=2))
        resolve_all(questions, [1, 0, 1, outcome])
        if outcome:
            resolve_all(questions[3:], [outcome])
        digest = seal(tournament).digest
        if mechanism == "elf":
            draw(tournament)
        client, site, api = client_for(entrants[1].user), f"/t/{slug}/", f"/api/v1/tournaments/{slug}/"
        paths = [site + path for path in ("result/", "seals/1/receipt.json")]
        paths += [api + path for path in ("seals/", "seals/1/receipt/", "results/", "corrections/")]
        pages = "\n".join(client.get(path).content.decode() for path in paths)
        assert pages.count(digest) == 4
        seen.append(re.sub(rf'{digest}|\b{slug}\b|"csrfmiddlewaretoken" value="\w+"', "", pages))
        hidden = [site + path for path in ("result/1/", "result/1/bundle.zip", "result/1/me/")]
        hidden += [api + "results/1/" + path for path in ("", "places/", "bundle/", "me/")]
        assert {client.get(path).status_code for path in [*hidden, site + "leaderboard/?board=private"]} == {
            404
        }
    assert seen[0] == seen[1]


def test_a_seal_freezes_everything_until_a_correction_and_stays_public_after_it(tmp_path):
    tournament, questions, entrants = ended()
    host, first = host_of(tournament), seal(tournament)
    with refused("wrong_stage"):
        resolve(questions[0], 0)
    with refused("wrong_stage"):
        disqualify_entrant(entrants[0], host=host, reason="Cheated")
    with refused("wrong_stage"):
        request_seal(tournament, host=host)
    with refused("reason_required"):
        reopen(tournament, "")

    reopen(tournament, "A <b>second</b> account")
    for again in reopen, lambda tournament: request_publication(tournament, host=host):
        with refused("wrong_stage"):
            again(tournament)
    disqualify_entrant(entrants[0], host=host, reason="Cheated")
    second = seal(tournament)
    assert (second.number, second.version, tournament.sealed_at) == (2, 1, first.sealed_at)
    newer, older = (item.text for item in soup_of(client_for().get("/t/cup/result/")).select(".seals li"))
    assert second.digest in newer and "A <b>second</b> account" in newer and "Corrected" not in newer
    assert first.digest in older and "Corrected" in older

    result = publish(tournament)
    assert (result.version, winners(result), tournament.results.count()) == (1, [2, 3, 4], 1)
    assert bundle_of(result).seal.digest == second.digest


@pytest.mark.parametrize("change", ["outcome", "question", "wording"])
def test_a_change_while_the_worker_seals_refuses_the_seal(change, monkeypatch):
    tournament, questions, _ = ended()
    host, table = host_of(tournament), sealing.standing_table
    changes = {
        "outcome": lambda: resolve(questions[0], 0),
        "question": lambda: make_question(tournament),
        "wording": lambda: update_question(questions[0], host=host, title="Reworded"),
    }
    monkeypatch.setattr(sealing, "standing_table", lambda *given: (table(*given), changes[change]())[0])
    review(tournament)
    run = request_seal(tournament, host=host)
    assert request_seal(tournament, host=host) == run
    assert attempt(run).state == Run.State.FAILED
    assert Tournament.objects.get().sealed_at is None and not tournament.seals.exists()
    assert "seal-failed" in says(client_for(host).get("/t/cup/host/publish/"))


def test_old_runs_cannot_seal_or_publish_a_later_state():
    tournament, _, _ = ended()
    host = host_of(tournament)
    seal(tournament)
    overtaken = request_publication(tournament, host=host)
    reopen(tournament)
    seal(tournament)
    assert "superseded" in attempt(overtaken).error
    assert attempt(retry_run(tournament, overtaken, host=host)).state == Run.State.FAILED
    assert not tournament.results.exists()


def spoil(board):
    """Swap the first two entrants' ranks, as a faulty device might."""
    ranking = Ranking.objects.get(board=board, mechanism="standard")
    ranks = bytes(ranking.ranks)
    ranking.delete()
    ranking.ranks = ranks[:4] + ranks[8:12] + ranks[4:8] + ranks[12:]
    ranking.save()
    load_board.cache_clear()


def test_a_stored_board_that_differs_is_neither_sealed_nor_published():
    tournament, _, _ = ended()
    host = host_of(tournament)
    spoil(Board.objects.get(scope="private"))
    review(tournament)
    assert "It is being redone" in attempt(request_seal(tournament, host=host)).error

    spoil(seal(tournament).board)
    assert "not what the sealed inputs give" in attempt(request_publication(tournament, host=host)).error
    assert not tournament.results.exists() and Tournament.objects.get().published_at is None


def test_the_rules_cannot_change_in_a_correction():
    tournament, _, _ = ended(mechanism="ftrl")
    seal(tournament)
    reopen(tournament)
    for change in (
        {"mechanism": "elf"},
        {"options": {"eta": 0.2}},
        {"randomness_source": "Dice"},
        {"prizes": [1]},
    ):
        with refused("rules_locked"):
            update_tournament(Tournament.objects.get(), host=host_of(tournament), **change)
