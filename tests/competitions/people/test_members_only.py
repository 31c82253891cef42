"""What someone outside a members-only tournament is told."""

import pytest

from competitions.models import Entrant
from competitions.people.entrants import approve_entrant, remove_entrant
from competitions.people.entry import join_tournament
from competitions.people.invitations import create_invitation
from tests.every_route.world import build_world, resolve_public, trial
from tests.factories import client_for, host_of, make_entrant, make_tournament, make_user, refused
from tests.pages import soup_of, submit, text_of

pytestmark = pytest.mark.django_db

API = "/api/v1/tournaments/cup/"


def test_someone_asks_to_join_and_is_let_in():
    cup, client = make_tournament(visibility="members", entry="approval"), client_for(make_user("Ada"))
    address = soup_of(client.get("/t/cup/")).select_one("main .primary")["href"]
    waiting = submit(client, address, {})
    assert (waiting.status_code, waiting.context["refusal"].code) == (200, "pending")
    assert client.get(API).json()["code"] == "pending"
    approve_entrant(Entrant.objects.get(name="Ada", status="pending"), host=host_of(cup))
    assert cup.title in text_of(client.get(address, follow=True))


@pytest.mark.parametrize("entry", ["open", "invitation"])
def test_without_approval_nobody_can_ask(entry):
    cup, user = make_tournament(visibility="members", entry=entry), make_user()
    assert client_for(user).get("/t/cup/join/").status_code == 404
    with refused("invitation_needed"):
        join_tournament(cup, user)


def test_asking_teaches_nothing_of_the_tournament_not_even_its_size_or_a_members_name():
    world = build_world("Secret {}", visibility="members", entry="approval")
    resolve_public(world)
    client = client_for(make_user("Nosy"))

    def look(client):
        for visit in world.visits():
            if "slug" in visit.route.parameters:
                response = trial(client, "get", visit.path)
                assert response.status_code in (404, 405) or visit.name == "join", visit
                assert b"Secret" not in response.body, visit
        assert "Secret" not in client.get("/").text + client.get("/api/v1/tournaments/").text

    look(client_for())
    look(client)
    joined = client.post(API + "join/", {"name": "Secret Ada"}, content_type="application/json").json()
    assert (joined["status"], joined["number"], joined["name"]) == ("pending", None, "Secret Ada")
    look(client)
    [entry] = client.get("/account/data.json").json()["entries"]
    assert (entry["title"], entry["number"], entry["name"]) == (None, None, "Secret Ada")
    assert soup_of(client.get("/account/")).select_one("#entries p").text.split() == [
        "cup,",
        "as",
        "Secret",
        "Ada",
        "Pending",
    ]


def test_one_who_is_removed_reads_why_and_nothing_else():
    cup = make_tournament(visibility="members")
    invitation = create_invitation(cup, host=host_of(cup))
    ada = make_entrant(cup, "Ada", invitation=invitation)
    remove_entrant(ada, host=host_of(cup), reason="Left the class")
    client = client_for(ada.user)
    listed = soup_of(client.get("/account/")).select_one("#entries a")["href"]
    for path in (listed, "/t/cup/forecast/", invitation.get_absolute_url(), API):
        response = client.get(path, follow=True)
        assert response.status_code == 404
        assert "Left the class" in response.text and cup.title not in response.text
    assert "Left the class" not in client_for(make_user()).get("/t/cup/").text


@pytest.mark.parametrize(
    ("visibility", "entry"), [("members", "open"), ("members", "invitation"), ("unlisted", "invitation")]
)
def test_the_share_page_gives_a_link_that_lets_people_in(visibility, entry):
    cup = make_tournament(visibility=visibility, entry=entry)
    page = client_for(host_of(cup)).post("/t/cup/host/share/", {"invite": ""}, follow=True)
    link = soup_of(page).select_one("main input[readonly]")["value"]
    assert client_for().get(link).status_code == 200
    assert "/t/cup/" not in link
    submit(client_for(make_user("Ada")), link, {})
    assert cup.entrants.get().status == "active"


def test_the_share_page_never_gives_a_link_that_leads_nowhere_or_makes_a_host():
    cup = make_tournament(visibility="members")
    create_invitation(cup, host=host_of(cup), role="host")
    page = soup_of(client_for(host_of(cup)).get("/t/cup/host/share/"))
    assert page.select("button[name=invite]") and not page.select("main input[readonly]")
