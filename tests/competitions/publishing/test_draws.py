import json
import threading
from datetime import timedelta
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from competitions.formats.questions.resolutions import annul_question
from competitions.models import Run, Seal
from competitions.people.entrants import approve_entrant, disqualify_entrant
from competitions.publishing import draw as randomness
from competitions.publishing import sealing
from competitions.publishing.draw import record_randomness
from competitions.publishing.publication import request_publication
from competitions.publishing.seals import randomness_of
from scoring.results import QUICKNET, archive, verify
from tests.factories import board_rows, client_for, host_of, refused, resolve
from tests.pages import says, soup_of
from tests.publishing import DICE, draw, publish, reopen, review, seal, with_test_beacon
from tests.results.test_chain import REAL_SIGNATURES, TEST_CHAIN, sign

from .worlds import attempt, bundle_of, ended, verified, winners


@pytest.fixture
def relay(monkeypatch):
    """A drand relay on loopback, which gives its `answers` in turn."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            status, body = server.answers.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.answers, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_only_the_named_rounds_signature_seeds_the_draw(set_clock):
    tournament, _, entrants = ended(mechanism="elf")
    host, sealed = host_of(tournament), seal(tournament)
    assert timedelta(minutes=10) <= sealed.round_at - sealed.sealed_at < timedelta(minutes=12)
    assert (
        client_for(entrants[0].user).get("/t/cup/seals/1/receipt.json").json()["source"]["round"]
        == sealed.round
    )
    assert not tournament.runs.filter(kind=Run.Kind.BEACON).exists()  # this site never fetches
    with refused("no_randomness"):
        request_publication(tournament, host=host)
    with refused("too_early"):
        record_randomness(tournament, sign(sealed.round), host=host)

    set_clock(sealed.round_at)
    for wrong in sign(sealed.round + 1), sign(sealed.round)[:-2], "", "é" * 96:
        with refused("bad_randomness"):
            record_randomness(tournament, wrong, host=host)
    record_randomness(tournament, f" {sign(sealed.round).upper()}\n", host=host)
    assert record_randomness(tournament, sign(sealed.round), host=host).value == sign(sealed.round)
    assert verify(bundle_of(publish(tournament)), beacon_key=TEST_CHAIN.public_key).ok


def test_a_slow_seal_names_a_later_round_instead_of_cutting_the_notice_short(monkeypatch, set_clock):
    tournament, _, _ = ended(mechanism="ftrl")
    review(tournament)
    run, quick = sealing.request_seal(tournament, host=host_of(tournament)), sealing.results.seal

    def slowly(*given, **named):
        set_clock(timezone.now() + timedelta(minutes=2))
        return quick(*given, **named)

    monkeypatch.setattr(sealing.results, "seal", slowly)
    run = attempt(run)
    assert run.state == Run.State.PENDING and not tournament.seals.exists()
    set_clock(run.not_before)
    assert attempt(run).state == Run.State.DONE
    sealed = tournament.seals.get()
    assert sealed.round_at - sealed.sealed_at >= timedelta(minutes=10)


def test_the_signature_is_fetched_until_a_valid_one_comes(relay, set_clock):
    tournament, _, _ = ended(mechanism="ftrl")
    sealed = seal(tournament, relay.url)
    run = tournament.runs.get(kind=Run.Kind.BEACON)
    bad = [(425, b""), (200, b"<html>"), (200, []), (200, b"[" * 9000), (200, {"signature": sign(1)})]
    relay.answers = [*bad, (200, {"round": sealed.round, "signature": sign(sealed.round)})]
    with with_test_beacon(relay.url):
        assert attempt(run).attempts == 0 and run.not_before == sealed.round_at
        for _ in bad:
            set_clock(run.not_before)
            run = attempt(run)
            assert run.state == Run.State.PENDING and randomness_of(tournament) is None
        assert "retrying" in says(client_for(host_of(tournament)).get("/t/cup/host/publish/"))
        set_clock(run.not_before)
        assert attempt(run).state == Run.State.DONE
    assert relay.asked == [f"/{TEST_CHAIN.hash}/public/{sealed.round}"] * 6
    assert randomness_of(tournament).value == sign(sealed.round)


def test_fetching_gives_up_on_a_silent_relay_and_stops_once_the_host_has_pasted(
    relay, set_clock, monkeypatch
):
    tournament, _, _ = ended(mechanism="ftrl")
    set_clock(seal(tournament, relay.url).round_at)
    relay.shutdown()  # it still listens, but never answers
    monkeypatch.setattr(randomness, "TIMEOUT_SECONDS", 0.05)
    tournament.runs.filter(kind=Run.Kind.BEACON).update(attempts=randomness.MOST_TRIES - 1)
    with with_test_beacon(relay.url):
        run = attempt(tournament.runs.get(kind=Run.Kind.BEACON))
        assert run.state == Run.State.FAILED and "timed out" in run.error
        draw(tournament)
        assert attempt(randomness.queue_run(Run.Kind.BEACON, tournament)).state == Run.State.DONE


def test_dice_are_typed_once_and_rest_on_the_hosts_word():
    tournament, _, _ = ended(mechanism="elf", randomness_source="Five dice, rolled in class")
    host = host_of(tournament)
    with refused("wrong_stage"):
        record_randomness(tournament, DICE, host=host)
    seal(tournament)
    draw(tournament)
    reopen(tournament)
    seal(tournament)
    page = client_for(host).post("/t/cup/host/publish/result/", {"value": "6 6 6 6 6"}, follow=True)
    assert "already_drawn" in says(page) and not tournament.runs.filter(kind="publish").exists()
    assert bundle_of(publish(tournament)).publication.value == DICE
    assert "hosts-word" in says(client_for().get("/t/cup/result/"))


def test_a_mechanism_without_a_draw_takes_no_randomness():
    tournament, _, _ = ended(randomness_source="Dice")
    seal(tournament)
    with refused("no_draw"):
        record_randomness(tournament, DICE, host=host_of(tournament))


def test_a_real_round_in_drands_own_reply_seeds_a_draw_that_verifies_with_no_key_given(
    relay, set_clock, settings
):
    def reply(round):
        signature = REAL_SIGNATURES[round]
        randomness = sha256(bytes.fromhex(signature)).hexdigest()
        return {"round": round, "randomness": randomness, "signature": signature}

    settings.BRIERPATCH = settings.BRIERPATCH | {"BEACON_URL": relay.url}
    due = QUICKNET.time_of(657413)
    set_clock(due - timedelta(minutes=11, seconds=2))
    tournament, _, _ = ended(mechanism="elf")
    review(tournament)
    attempt(sealing.request_seal(tournament, host=host_of(tournament)))
    run = tournament.runs.get(kind=Run.Kind.BEACON)
    relay.answers = [(200, reply(1000)), (200, reply(657413))]
    for state in Run.State.PENDING, Run.State.DONE:
        set_clock(run.not_before)
        run = attempt(run)
        assert run.state == state
    assert relay.asked == [f"/{QUICKNET.hash}/public/657413"] * 2
    bundle = bundle_of(publish(tournament))
    assert bundle.publication.randomness == reply(657413)["randomness"] and verify(bundle).ok


def test_the_order_is_drawn_from_the_last_seal_before_the_round(set_clock, tmp_path):
    tournament, questions, entrants = ended(mechanism="elf")
    host, first, client = host_of(tournament), seal(tournament), client_for(entrants[0].user)
    set_clock(first.round_at - timedelta(seconds=30))
    reopen(tournament, "Question 1 was unclear")
    annul_question(questions[0], host=host, reason="Unclear")
    disqualify_entrant(entrants[3], host=host, reason="Cheated")
    second = seal(tournament)
    assert (second.round, second.version) == (first.round, 1)

    bundle = bundle_of(publish(tournament))
    assert (tournament.results.count(), bundle.seal.digest) == (1, second.digest)
    assert sorted(bundle.result.drawn) == [1, 2, 3]
    assert [point.question for point in bundle.result.points] == [2, 3, 4]
    old, new = (client.get(f"/t/cup/seals/{number}/receipt.json").content for number in (1, 2))
    assert "digest matches" in verified(tmp_path, bundle.to_bytes(), new)
    with pytest.raises(CommandError, match=r"Question 1 was unclear.*newer receipt"):
        verified(tmp_path, bundle.to_bytes(), old)


@pytest.mark.parametrize("known", ["round due", "clock stepped back", "named source"])
def test_a_seal_made_once_the_draw_could_be_known_keeps_its_order(known, set_clock, tmp_path):
    tournament, questions, entrants = ended(
        mechanism="elf", prizes=[4, 3, 2, 1], randomness_source="Dice" * (known == "named source")
    )
    host = host_of(tournament)
    disqualify_entrant(entrants[0], host=host, reason="Wrongly")
    first = seal(tournament)
    reopen(tournament)  # before the round, which is not what counts
    if known == "round due":
        set_clock(first.round_at)
    elif known == "clock stepped back":
        draw(tournament)
    for question in questions[:3]:
        annul_question(question, host=host, reason="Unclear")
    approve_entrant(entrants[0], host=host)
    assert tournament.audit_log.latest("id").action == "reinstate entrant"

    publish(tournament)
    corrected, original = tournament.results.all()
    assert (original.seal, corrected.drawn_from) == (first, 1)
    assert corrected.places == [*original.places, [4, 1, 1]]
    client = client_for(entrants[1].user)
    assert soup_of(client.get("/t/cup/result/")).select_one(".how a")["href"] == "/t/cup/result/1/"
    assert run_the_printed_command(client, tmp_path).endswith("\nVerified.\n")


def test_seals_that_the_first_release_numbered_before_the_round_are_published_as_it_promised(
    monkeypatch, set_clock, tmp_path
):
    tournament, questions, entrants = ended(mechanism="elf")
    with monkeypatch.context() as first_release:
        first_release.setattr(archive.write, "__defaults__", (1,))
        first_release.setattr(Seal, "draw_is_open", lambda *_: False)  # each seal was a version
        first = seal(tournament)
        reopen(tournament)
        annul_question(questions[0], host=host_of(tournament), reason="Unclear")
        seal(tournament)
    set_clock(first.round_at)
    reopen(tournament)
    annul_question(questions[1], host=host_of(tournament), reason="Unclear")
    publish(tournament)
    bundles = [bundle_of(result) for result in tournament.results.reverse()]
    assert [(each.format, each.drawing_version) for each in bundles] == [(1, 1), (1, 2), (5, 2)]
    assert bundles[2].result == bundles[1].result
    assert run_the_printed_command(client_for(entrants[0].user), tmp_path).endswith("\nVerified.\n")


def run_the_printed_command(client, folder):
    """On the files that the links beside it give."""
    command = soup_of(client.get("/t/cup/result/")).select_one(".card pre")
    for link in command.parent.select(".actions a:not([href$='/me/'])"):
        download = client.get(link["href"])
        (folder / download["Content-Disposition"].split('"')[1]).write_bytes(download.getvalue())
    words = [
        word if word.startswith("--") else folder / word
        for word in command.text.partition(" verify ")[2].split()
    ]
    output = StringIO()
    call_command("verify", *words, "--beacon-key", TEST_CHAIN.public_key, stdout=output)
    return output.getvalue()


@pytest.mark.parametrize("mechanism", ["elf", "ftrl"])
def test_a_disqualification_after_the_draw_passes_the_prize_down(mechanism, tmp_path):
    tournament, questions, entrants = ended(mechanism=mechanism, prizes=[1000, 500])
    host, first = host_of(tournament), publish(tournament)
    order, board = list(bundle_of(first).result.drawn), board_rows(tournament, "private", mechanism)
    cheat = entrants[order[0] - 1]
    reopen(tournament)
    disqualify_entrant(cheat, host=host, reason="Cheated")
    second = publish(tournament)
    assert second.places == [[1, order[1], 1000], [2, order[2], 500], [3, order[3], 0]]
    assert board_rows(tournament, "private", mechanism) == board
    assert verify(bundle_of(second), beacon_key=TEST_CHAIN.public_key).ok
    page = says(client_for(cheat.user).get("/t/cup/result/"))
    assert cheat.name in page["passed-over"] and "own-passed-over" in page
    said = run_the_printed_command(client_for(cheat.user), tmp_path)
    assert f"the host added the passing over of entrant {cheat.number}." in said
    assert "The receipt's digest matches." in said and said.endswith("\nVerified.\n")

    reopen(tournament)
    approve_entrant(cheat, host=host)
    resolve(questions[0], 1)
    assert winners(publish(tournament)) == winners(first)
