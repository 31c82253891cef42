import csv
import io

from competitions.models import Entrant, Run, Tournament
from tests.factories import make_entrant, make_tournament, make_user, work

from .calls import Caller, T

NEW = {"slug": "new", "title": "New", "mechanism": "elf"}


def test_creating_needs_the_right_a_free_slug_and_a_chosen_mechanism(host, ada):
    assert ada.refused("POST", "tournaments/", NEW) == (403, "may_not_host")
    for change, expected in [
        ({"slug": "cup"}, (409, "slug_taken", "slug")),
        ({"slug": "a b"}, (400, "invalid", "slug")),
        ({"mechanism": None}, (400, "invalid", "mechanism")),
        ({"options": {"min_coverage": 2}}, (400, "bad_option", "min_coverage")),
        ({"timezone": "Mars/Olympus"}, (400, "bad_timezone", "timezone")),
    ]:
        assert host.refused("POST", "tournaments/", NEW | change) == expected
    created = host.ok("POST", "tournaments/", NEW | {"prizes": [5000], "options": {"min_coverage": 0.25}})
    assert (created["is_host"], created["prizes"], created["options"]["min_coverage"]) == (True, [5000], 0.25)
    assert host.ok("PATCH", "tournaments/new/", {"options": created["options"]}) == created
    host.ok("DELETE", "tournaments/new/")
    assert not Tournament.objects.filter(slug="new").exists()


def test_the_list_holds_what_the_caller_may_find(ada, visitor):
    make_tournament("quiet", visibility="unlisted")
    make_tournament("club", visibility="members")
    make_tournament("league", title="The League")
    assert visitor.listed("tournaments/", "slug") == ["league", "cup"]
    assert visitor.listed("tournaments/?search=leag&stage=running", "slug") == ["league"]
    assert ada.listed("tournaments/?mine=true", "slug") == ["cup"]
    assert visitor.get("tournaments/quiet/")["entrant"] is None
    assert ada.send("GET", "tournaments/club/").content == ada.send("GET", "tournaments/none/").content


def test_changes_are_amendments_for_all_and_log_entries_for_hosts(host, ada):
    host.ok("PATCH", T, {"mechanism": "standard"})
    host.ok("PATCH", T + "questions/1/", {"title": "Rain?"})
    assert [(each["question"], each["changes"]) for each in ada.get(T + "amendments/")["results"]] == [
        ("rain", {"title": ["Question 1", "Rain?"]}),
        (None, {"mechanism": ["womac", "standard"]}),
    ]
    host.ok("PATCH", T + "questions/1/", {"draft": True})
    assert ada.listed(T + "amendments/?question=rain", "version") == []
    latest = host.get(T + "audit-log/")["results"][0]
    assert (latest["host"], latest["action"], latest["subject"]) == ("Host", "change question", "rain")


def test_approval_disqualification_and_bot_labels(host):
    host.ok("PATCH", T, {"entry": "approval"})
    user = make_user("Ben")
    ben, status = Caller(user), T + "entrants/1/status/"
    assert ben.ok("POST", T + "join/", {"name": "Benbot", "is_bot": True})["status"] == "pending"
    assert ben.refused("POST", T + "join/") == (409, "already_entered")
    assert host.listed(T + "entrants/?status=pending&search=BOT", "contact") == [user.email]

    host.ok("PUT", status, {"status": "active"})
    ben.ok("POST", T + "forecasts/", {"question": "rain", "probability": 0.9})
    host.ok("PUT", T + "entrants/1/bot/", {"is_bot": False, "reason": "A person after all"})
    host.ok("PUT", T + "questions/1/resolution/", {"outcome": "yes"})
    work(Run.Kind.SCORING)
    row = host.get(T + "entrants/1/")
    assert (row["is_bot"], row["answered"], row["rank"]) == (False, 1, 1)

    assert host.refused("PUT", status, {"status": "removed"}) == (400, "reason_required", "reason")
    host.ok("PUT", status, {"status": "disqualified", "reason": "Two accounts"})
    assert ben.get(T)["entrant"]["reason"] == "Two accounts"


def test_an_invitation_is_the_way_into_a_hidden_tournament(host, visitor):
    host.ok("PATCH", T, {"visibility": "members"})
    make_tournament("club", visibility="members")
    invitation = host.ok("POST", T + "invitations/", {"days": 2})
    token, (ben, cy, di) = invitation["token"], (Caller(make_user(name)) for name in ("Ben", "Cy", "Di"))
    assert token in invitation["url"]
    assert visitor.get(f"invitations/{token}/")["tournament"]["rules"]
    for path, body in ((T, {}), (T, {"invitation": "guess"}), ("tournaments/club/", {"invitation": token})):
        assert ben.refused("POST", path + "join/", body) == (404, "not_found")

    assert ben.ok("POST", T + "join/", {"invitation": token})["status"] == "active"
    assert cy.ok("POST", f"invitations/{token}/accept/")["entrant"]["name"] == "Cy"
    host.ok("DELETE", f"{T}invitations/{invitation['id']}/")
    assert host.listed(T + "invitations/", "id") == []
    assert di.refused("POST", f"invitations/{token}/accept/") == (404, "not_found")
    host.ok("PATCH", T, {"visibility": "listed"})
    assert di.refused("POST", T + "join/", {"invitation": token}) == (403, "bad_invitation", "invitation")


def test_an_invitation_is_mailed_where_there_is_mail(host, settings, mailoutbox):
    invitation = host.ok("POST", T + "invitations/")
    mailing = ("POST", f"{T}invitations/{invitation['id']}/mail/", {"addresses": ["ben@example.org"]})
    assert host.refused(*mailing) == (409, "no_mail")
    settings.BRIERPATCH = settings.BRIERPATCH | {"SEND_MAIL": True, "SITE_URL": "http://testserver"}
    assert host.ok(*mailing) == {"count": 1}
    work(Run.Kind.MAIL)
    assert invitation["url"] in mailoutbox[0].body


def test_co_hosts_come_and_go(host):
    token = host.ok("POST", T + "invitations/", {"role": "host"})["token"]
    ben = Caller(make_user("Ben"))
    assert ben.ok("POST", f"invitations/{token}/accept/")["is_host"]
    first, second = ben.get(T + "hosts/")["results"]
    assert (first["name"], first["is_you"], second["is_you"]) == ("Host", False, True)
    ben.ok("DELETE", f"{T}hosts/{first['id']}/")
    assert host.refused("GET", T + "hosts/") == (403, "hosts_only")
    assert ben.refused("DELETE", f"{T}hosts/{second['id']}/") == (409, "last_host")


def test_ids_from_another_tournament_are_not_found(cup, host):
    other = make_tournament("other")
    owner = other.hosts.get()
    invitation = Caller(owner.user).ok("POST", "tournaments/other/invitations/")
    run = Run.objects.create(kind=Run.Kind.SCORING, tournament=other, state=Run.State.FAILED)
    for method, path in [
        ("DELETE", f"hosts/{owner.pk}/"),
        ("DELETE", f"invitations/{invitation['id']}/"),
        ("POST", f"runs/{run.pk}/retry/"),
    ]:
        assert host.refused(method, T + path) == (404, "not_found")


def test_an_imported_entry_is_claimed_once(cup, host):
    Entrant.objects.create(tournament=cup, number=7, name="Imported", claimable=True)
    claim = {"token": host.ok("POST", T + "entrants/7/claim-link/")["token"]}
    assert Caller(make_user()).ok("POST", "claims/", claim)["entrant"]["number"] == 7
    assert Caller(make_user()).refused("POST", "claims/", claim) == (404, "not_found")
    assert host.refused("POST", T + "entrants/7/claim-link/") == (409, "already_claimed")


def test_the_export_is_csv(cup, host, ada):
    def rows(name):
        response = host.send("GET", f"{T}export/{name}", headers={"Accept": "text/csv"})
        return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))

    for caller in (ada, Caller(make_entrant(cup, "Bot", is_bot=True).user)):
        caller.ok("POST", T + "forecasts/", {"question": "rain", "probability": 0.7})
    assert [row["question"] for row in rows("questions.csv")] == ["rain", "colour", "degrees"]
    assert [(row["forecaster"], row["probability"]) for row in rows("forecasts.csv")] == [("Ada", "0.7")]
    assert [row["forecaster"] for row in rows("forecasts.csv?left_out=true")] == ["Bot"]


def test_a_profile_change_leaves_entries_their_names(ada):
    assert ada.ok("PATCH", "me/", {"name": "Ada L", "timezone": "Europe/London"}) == {
        "name": "Ada L",
        "bot": None,
        "timezone": "Europe/London",
        "wants_notices": True,
        "may_create_tournaments": False,
    }
    assert ada.get(T)["entrant"]["name"] == "Ada"
    assert ada.refused("PATCH", "me/", {"may_create_tournaments": True})[:2] == (400, "invalid")
