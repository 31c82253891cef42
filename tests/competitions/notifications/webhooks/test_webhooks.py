import socket
import ssl
import subprocess
import threading
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.http import http_date
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from competitions.formats.questions.resolutions import annul_question, unresolve_question
from competitions.formats.questions.writing import update_question
from competitions.jobs.worker import start_run, sweep
from competitions.models import Run, WebhookMessage
from competitions.notifications.webhooks import posting
from competitions.notifications.webhooks.events import event_choices
from competitions.notifications.webhooks.hooks import add_webhook, send_test
from competitions.notifications.webhooks.sending import WebhookOutbox
from tests import publishing
from tests.factories import (
    client_for,
    host_of,
    in_days,
    make_question,
    make_tournament,
    played_tournament,
    refused,
    resolve,
    resolve_all,
    work,
)
from tests.pages import faults, says, submit
from tests.receiver import Receiver
from tests.servers import program, wait_for

pytestmark = pytest.mark.django_db

PAGE = "/t/cup/host/webhooks/"


def hook(tournament, url, events=None):
    return add_webhook(tournament, url, events or list(event_choices(tournament)), host=host_of(tournament))


def catch_up():
    work()
    sweep()
    work()


@pytest.fixture
def resolving(monkeypatch):
    """Names lead only where the test says, and nothing but loopback is ever called."""
    names, look_up, connect = {}, socket.getaddrinfo, socket.create_connection

    def resolver(host, port, *arguments, **options):
        if host == "127.0.0.1":
            return look_up(host, port, *arguments, **options)
        if host not in names:
            raise socket.gaierror
        return [(0, 0, 0, "", (address, port)) for address in names[host]]

    def only_loopback(address, *arguments):
        assert address[0] == "127.0.0.1", f"{address} would have been called"
        return connect(address, *arguments)

    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    monkeypatch.setattr(socket, "create_connection", only_loopback)
    return names


def test_each_event_arrives_once_with_a_signature_that_the_standard_library_accepts(receiver, settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"SITE_URL": "https://example.org"}
    cup, questions, _ = played_tournament(prizes=[500])
    webhook = hook(cup, f"{receiver.url}/in?key=1")
    extra = make_question(cup, title="Ünïcode?")
    catch_up()
    annul_question(extra, host=host_of(cup), reason="Unclear")
    resolve_all(questions)
    catch_up()
    publishing.publish(cup)
    catch_up()
    catch_up()

    events = [Verifier(webhook.secret).verify(each.body, each.headers) for each in receiver.received]
    assert [each["type"] for each in events] == [
        "question.opened",
        *["question.resolved"] * 4,
        "board.updated",
        "result.published",
    ]
    opened, annulled, resolved, *_, board, result = (each["data"] for each in events)
    assert (opened["title"], opened["url"]) == ("Ünïcode?", "https://example.org/t/cup/questions/5/")
    assert (annulled["annulled"], resolved["outcome"], resolved["tournament"]["slug"]) == (True, "yes", "cup")
    assert (board["ranked"], len(board["leaders"]), result["places"][0]["cents"]) == (4, 4, 500)
    assert len({each.headers["webhook-id"] for each in receiver.received}) == 7
    first = receiver.received[0]
    assert first.path == "/in?key=1"
    with pytest.raises(WebhookVerificationError):
        Verifier(webhook.secret).verify(first.body + b" ", first.headers)


def test_a_question_is_announced_when_it_opens_and_only_to_those_who_asked(receiver, set_clock):
    cup = make_tournament()
    make_question(cup, title="Before the webhook")
    hook(cup, receiver.url, ["question.opened"])
    hook(cup, f"{receiver.url}/results", ["result.published"])
    make_question(cup, title="Scheduled", opens_at=in_days(1))
    draft = make_question(cup, title="Draft", draft=True)
    catch_up()
    assert receiver.take() == []
    update_question(draft, host=host_of(cup), draft=False)
    set_clock(in_days(2))
    catch_up()
    assert [(each.path, each.json["data"]["title"]) for each in receiver.take()] == [
        ("/", "Scheduled"),
        ("/", "Draft"),
    ]


def test_boards_are_told_of_at_most_once_a_minute(receiver, set_clock):
    cup, questions, _ = played_tournament()
    hook(cup, receiver.url, ["board.updated"])
    for question in questions[:3]:
        resolve(question, 1)
        catch_up()
    assert len(receiver.take()) == 1
    set_clock(timezone.now() + timedelta(minutes=1))
    catch_up()
    catch_up()
    assert len(receiver.take()) == 1


def test_a_failure_is_retried_with_the_same_id_then_given_up_and_shown_to_the_host(receiver, set_clock):
    cup = make_tournament()
    webhook, host = hook(cup, receiver.url), client_for(host_of(cup))
    receiver.status = 503
    make_question(cup)
    catch_up()
    catch_up()
    assert len(receiver.received) == 1 and "webhooks-fail" in says(host.get("/t/cup/host/"))
    for _ in range(WebhookOutbox.most_tries):
        set_clock(WebhookMessage.objects.get().due_at)
        catch_up()
    assert (
        len(receiver.received) == WebhookOutbox.most_tries and WebhookMessage.objects.get().state == "failed"
    )
    assert "503" in says(host.get(PAGE))["undelivered"]

    receiver.status = 200
    host.post(f"{PAGE}{webhook.pk}/test/")
    catch_up()
    *tries, test = receiver.received
    assert len({each.headers["webhook-id"] for each in tries}) == 1 and test.json["type"] == "webhook.test"
    assert "webhooks-fail" not in says(host.get("/t/cup/host/"))


def test_an_old_message_gets_one_try_and_its_record_is_kept_for_a_week(receiver, set_clock):
    set_clock(start := timezone.now())
    cup = make_tournament()
    send_test(hook(cup, receiver.url), host=host_of(cup))
    receiver.status = 503
    for days, states in (9, ["failed"]), (15, ["failed"]), (16, []):
        set_clock(start + timedelta(days=days))
        catch_up()
        assert [each.state for each in WebhookMessage.objects.all()] == states
    assert len(receiver.received) == 1


def test_giving_up_on_one_message_does_not_leave_the_rest_for_later_sweeps(receiver):
    webhook = hook(make_tournament(), receiver.url)
    for _ in range(3):
        webhook.messages.create(event="webhook.test", data={}, created_at=in_days(-2))
    receiver.status = 503
    catch_up()
    assert [each.state for each in webhook.messages.all()] == ["failed"] * 3


def test_a_new_webhook_hears_of_the_next_board_at_once_and_of_nothing_earlier(receiver):
    cup, questions, _ = played_tournament()
    resolve(questions[0], 1)
    catch_up()
    hook(cup, receiver.url)
    catch_up()
    assert receiver.take() == []
    resolve(questions[1], 0)
    catch_up()
    assert endings(receiver) == [("question.resolved", "no"), ("board.updated", None)]


def endings(receiver):
    return [(each.json["type"], each.json["data"].get("outcome")) for each in receiver.take()]


def test_a_correction_never_overtakes_what_it_corrects(receiver, set_clock):
    cup = make_tournament()
    question = make_question(cup)
    hook(cup, receiver.url, ["question.resolved"])
    receiver.status = 503
    resolve(question, 0)
    catch_up()
    receiver.take()
    receiver.status = 200
    resolve(question, 1)
    catch_up()
    set_clock(in_days(0.1))
    catch_up()
    assert endings(receiver) == [("question.resolved", "no"), ("question.resolved", "yes")]


def test_each_undoing_of_a_public_resolution_is_told_once(receiver):
    cup = make_tournament()
    earlier, question, private = (make_question(cup, private=each) for each in (False, False, True))
    resolve(earlier, 1)
    unresolve_question(earlier, host=host_of(cup))
    hook(cup, receiver.url, ["question.resolved"])
    for each in question, private, question:
        resolve(each, 1)
        catch_up()
        unresolve_question(each, host=host_of(cup))
        catch_up()
    catch_up()
    assert endings(receiver) == [("question.resolved", "yes"), ("question.unresolved", None)] * 2


def test_retrying_what_was_given_up_does_not_bring_back_a_corrected_outcome(receiver, set_clock):
    cup = make_tournament()
    corrected, other = make_question(cup), make_question(cup)
    webhook = hook(cup, receiver.url, ["question.resolved"])
    receiver.status = 500
    resolve(corrected, 0)
    annul_question(other, host=host_of(cup), reason="Unclear")
    catch_up()
    while waiting := WebhookMessage.objects.filter(state="pending").first():
        set_clock(waiting.due_at)
        catch_up()
    set_clock(in_days(1))
    receiver.take()
    receiver.status = 200
    resolve(corrected, 1)
    catch_up()
    send_test(webhook, host=host_of(cup))
    catch_up()
    assert endings(receiver) == [
        ("question.resolved", "yes"),
        ("question.resolved", None),
        ("webhook.test", None),
    ]


def test_a_chat_that_was_down_ends_on_the_latest_news(receiver, resolving, set_clock):
    resolving["discord.com"] = ["127.0.0.1"]
    cup = make_tournament()
    question = make_question(cup)
    hook(cup, f"http://discord.com:{receiver.server_port}/", ["question.resolved"])
    receiver.status = 503
    for outcome in 1, 0, None, 1:
        if outcome is None:
            unresolve_question(question, host=host_of(cup))
        else:
            resolve(question, outcome)
        catch_up()
    receiver.take()
    receiver.status = 200
    set_clock(in_days(0.1))
    catch_up()
    assert [each.json["content"].splitlines()[:2] for each in receiver.take()] == [
        ["The Cup: a question has resolved.", "• Question 1 → no"],
        ["The Cup: a question has had its resolution undone.", "• Question 1"],
        ["The Cup: a question has resolved.", "• Question 1 → yes"],
    ]


@pytest.mark.parametrize(
    ("asked", "seconds"), [("600", 600), ("date", 600), ("9" * 400, 86_400), ("soon", 5)], ids=range(4)
)
def test_a_receiver_that_asks_for_a_pause_gets_one(receiver, set_clock, asked, seconds):
    set_clock(start := in_days(1).replace(microsecond=0))
    cup = make_tournament()
    hook(cup, receiver.url)
    receiver.status = 429
    receiver.retry_after = http_date(start.timestamp() + seconds) if asked == "date" else asked
    make_question(cup)
    catch_up()
    receiver.status = 200
    make_question(cup)
    for elapsed, count in (seconds - 1, 1), (seconds, 3):
        set_clock(start + timedelta(seconds=elapsed))
        catch_up()
        assert len(receiver.received) == count


def test_a_receiver_that_is_gone_gets_nothing_until_a_host_tests_it(receiver, set_clock):
    cup = make_tournament()
    webhook, host = (
        hook(cup, receiver.url, ["question.opened", "question.resolved"]),
        client_for(host_of(cup)),
    )
    receiver.status = 410
    question, _ = make_question(cup), make_question(cup)
    catch_up()
    resolve(question, 1)
    set_clock(in_days(1))
    catch_up()
    assert len(receiver.take()) == 1 and "gone" in says(host.get(PAGE))
    receiver.status = 200
    host.post(f"{PAGE}{webhook.pk}/test/")
    catch_up()
    assert endings(receiver)[-1] == ("question.resolved", "yes") and "gone" not in says(host.get(PAGE))


@pytest.mark.django_db(transaction=True)
def test_a_receiver_that_hangs_delays_nothing_else(receiver, monkeypatch):
    monkeypatch.setattr(posting, "SECONDS", 300)
    cup, questions, _ = played_tournament()
    with Receiver() as hanging:
        hanging.hangs = True
        stuck = hook(cup, hanging.url)
        hook(cup, receiver.url)
        resolve(questions[0], 1)

        def one_worker_catches_up():
            sweep()
            for run in Run.objects.filter(state="pending").order_by("id"):
                start_run(run.pk)
            return hanging.received and len(receiver.received) == 2

        wait_for(one_worker_catches_up)
        assert [each.json["type"] for each in receiver.received] == ["question.resolved", "board.updated"]
        assert len(hanging.received) == 1 and not stuck.messages.exclude(attempts=0).exists()
        stuck.delete()
    # A run's thread tidies up after the run has ended, and must not outlive this test's database.
    wait_for(lambda: not any("_perform_aside" in each.name for each in threading.enumerate()))
    assert not Run.objects.filter(state="running").exists()


def test_a_receiver_that_answers_a_byte_at_a_time_is_cut_off(receiver, monkeypatch):
    monkeypatch.setattr(posting, "SECONDS", 0.3)
    receiver.hangs = True
    with pytest.raises(posting.Undelivered, match="no answer"):
        posting.post(receiver.url, b"{}", {})


@pytest.mark.parametrize(
    "addresses",
    [
        "10.0.0.1",
        "172.16.0.1",
        "192.168.1.1",
        "127.0.0.2",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "240.0.0.1",
        "::1",
        "::",
        "fe80::1",
        "fe80::1%1",
        "fc00::1",
        "fec0::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
        "::10.0.0.1",
        "1.2.3.4,10.0.0.1",
    ],
)
def test_a_name_that_has_come_to_lead_somewhere_private_is_refused_when_sending(resolving, addresses):
    cup = make_tournament()
    resolving["hook.example.org"] = ["1.2.3.4"]
    send_test(hook(cup, "https://hook.example.org/"), host=host_of(cup))
    resolving["hook.example.org"] = addresses.split(",")
    catch_up()
    assert WebhookMessage.objects.get().error == posting.PRIVATE


def test_public_addresses_may_be_called_and_private_ones_only_where_the_operator_says(settings):
    assert all(map(posting.may_call, ["1.2.3.4", "2606:4700::1", "::ffff:1.2.3.4"]))
    settings.BRIERPATCH = settings.BRIERPATCH | {"WEBHOOK_NETWORKS": ["10.1.0.0/16"]}
    assert posting.may_call("10.1.2.3") and not posting.may_call("10.2.0.1")


def test_loopback_is_refused_by_default_and_no_redirect_is_followed(receiver, settings):
    with Receiver() as inner:
        receiver.status, receiver.location = 307, inner.url
        with pytest.raises(posting.Undelivered, match="redirect"):
            posting.post(receiver.url, b"{}", {})
        settings.BRIERPATCH = settings.BRIERPATCH | {"WEBHOOK_NETWORKS": []}
        with pytest.raises(posting.Undelivered, match="private"):
            posting.post(inner.url, b"{}", {})
        assert inner.received == []


def test_https_checks_the_certificate_against_the_name(receiver, resolving, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    making = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:hook.example.org"
    subprocess.run([program("openssl"), *making.split(), "-keyout", key, "-out", certificate], check=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    resolving.update(dict.fromkeys(["hook.example.org", "other.example.org"], ("127.0.0.1",)))
    with Receiver(tls) as server:
        posting.post(f"https://hook.example.org:{server.server_port}", b"{}", {})
        with pytest.raises(posting.Undelivered, match="certificate"):
            posting.post(f"https://other.example.org:{server.server_port}", b"{}", {})
        assert [each.headers["Host"] for each in server.received] == [
            f"hook.example.org:{server.server_port}"
        ]


def test_a_chat_gets_sentences_in_which_nobody_can_be_mentioned(receiver, resolving):
    resolving.update(dict.fromkeys(["hooks.slack.com", "discord.com"], ("127.0.0.1",)))
    loud = "@everyone <!channel> <@123> [a](https://example.org) `x` www.example.com/prize"
    cup = make_tournament(title=loud)
    for name in resolving:
        hook(cup, f"http://{name}:{receiver.server_port}/api/webhooks/1")
    for _ in range(30):
        make_question(cup, title=loud + "_" * 400)
    catch_up()
    slack, discord = (each.json for each in receiver.take())
    assert "30 questions" in slack["text"] and "30 questions" in discord["content"]
    assert "<" not in slack["text"] and slack["mrkdwn"] is False
    assert discord["allowed_mentions"] == {"parse": []} and len(discord["content"]) <= 2000
    for text in slack["text"], discord["content"]:
        assert not any(
            live in text for live in ("@everyone", "@123", "https://example", "example.com", "www.ex")
        )


@pytest.mark.parametrize(
    "url",
    [
        "example.org",
        "ftp://example.org",
        "https://a:b@example.org",
        "https://example.org:99999",
        "https://é.org",
    ],
)
def test_an_address_that_could_never_work_is_refused(url):
    response = submit(client_for(host_of(make_tournament())), PAGE, {"url": url})
    assert faults(response) == {"url": ["bad_url"]}


def test_a_tournament_has_few_webhooks_and_the_log_keeps_no_secret_path():
    cup = make_tournament()
    for number in range(5):
        hook(cup, f"https://example.org/secret{number}")
    with refused("too_many"):
        hook(cup, "https://example.org/")
    assert "secret" not in client_for(host_of(cup)).get("/t/cup/host/audit/").text
