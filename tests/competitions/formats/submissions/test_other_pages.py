"""What was built for questions, under a test set."""

import pytest

from competitions.people.entrants import approve_entrant
from competitions.people.entry import join_tournament
from competitions.people.invitations import create_invitation
from tests.factories import as_bot, client_for, host_of, make_entrant, make_user, refused
from tests.pages import says, soup_of

from .worlds import API, make_test_set

pytestmark = pytest.mark.django_db


def test_the_pages_and_exports_of_questions_are_not_found():
    cup = make_test_set()
    host, entrant = client_for(host_of(cup)), client_for(make_entrant(cup).user)
    console = "export/questions.csv export/forecasts.csv compare/ questions/new/ questions/resolve-file/"
    pages = [host.get(f"/t/cup/host/{path}") for path in console.split()]
    pages += [
        entrant.get(f"/t/cup/{path}") for path in ("crowd/", "forecast/upload/", "forecast/template.csv")
    ]
    assert [page.status_code for page in pages] == [404] * 8
    answers = [host.get(f"{API}export/{table}.csv") for table in ("questions", "forecasts")]
    answers.append(host.post(API + "experiments/", {}, content_type="application/json"))
    assert [answer.json()["code"] for answer in answers] == ["not_found"] * 3
    assert not cup.audit_log.filter(action="export").exists()


def test_no_door_lets_anyone_in_after_the_deadline(set_clock):
    cup = make_test_set(entry="approval")
    token = create_invitation(cup, host=host_of(cup), role="entrant").token
    ada, waiting = make_entrant(cup), make_entrant(cup)
    approve_entrant(ada, host=host_of(cup))
    set_clock(cup.closes_at)
    late = client_for(make_user())
    for path in "/t/cup/join/", f"/invite/{token}/":
        assert (late.get(path).status_code, late.post(path, {"name": "Late"}).status_code) == (409, 409)
    for client, body in (late, {}), (client_for(waiting.user), {"invitation": token}):
        assert client.post(API + "join/", body, content_type="application/json").json()["code"] == "closed"
    with refused("closed"):
        join_tournament(cup, as_bot(ada.user, "Bot"))
    with refused("closed"):
        approve_entrant(waiting, host=host_of(cup))
    assert "to-approve" not in says(client_for(host_of(cup)).get("/t/cup/host/test-set/"))
    assert cup.entrants.count() == 2


def test_the_console_offers_nothing_that_only_questions_have():
    client = client_for(host_of(make_test_set()))

    def offered(path, name):
        fields = soup_of(client.get(f"/t/cup/host/{path}/")).select(f"[name={name}]:not([type=hidden])")
        return [field.get("value") for field in fields]

    assert offered("webhooks", "events") == ["board.updated", "result.published"]
    assert "observer" not in offered("invitations", "role")
    assert offered("settings/copy", "as_drafts") == []
