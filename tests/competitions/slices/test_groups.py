"""Where groups come from, and where they show."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from competitions.models import Entrant, Forecast, ListedAddress, Tournament
from competitions.people.claims import issue_claim_link
from competitions.people.entry import join_tournament
from competitions.people.invitations import create_invitation
from competitions.people.own_data import delete_own_data, own_data
from competitions.slices.assigning import set_group
from competitions.tournaments.copies import copy_tournament
from competitions.tournaments.settings import update_tournament
from tests.competitions.api.calls import Caller, T
from tests.competitions.formats.submissions.worlds import csv_rows
from tests.factories import (
    as_bot,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    refused,
    work,
)
from tests.pages import faults, form_values, notices, says, soup_of, submit

pytestmark = pytest.mark.django_db

LIST = f"{T}entrants/groups/"


def sections(**settings):
    return make_tournament(**{"groups": ["A", "B"], "group_label": "Section"} | settings)


def person(name):
    return make_user(name, email=f"{name.lower()}@example.org")


def groups_in(tournament):
    return dict(tournament.entrants.values_list("name", "group"))


def send_list(tournament, text):
    return Caller(host_of(tournament)).send("POST", LIST, text.encode(), content_type="text/csv")


def test_a_host_names_renames_and_ends_groups_and_loses_nobody_by_a_slip():
    tournament = make_tournament()
    client, host = client_for(host_of(tournament)), host_of(tournament)
    submit(client, "/t/cup/host/settings/", {"group_label": "Section", "groups": " A \r\n\r\nB\r\na\r\nC"})
    tournament.refresh_from_db()
    assert (tournament.group_label, tournament.groups) == ("Section", ["A", "B", "C"])
    set_group(make_entrant(tournament, "Ada"), "a", host=host)
    send_list(tournament, "email,group\nben@example.org,A")

    assert faults(submit(client, "/t/cup/host/settings/", {"groups": "B"})) == {"groups": ["group_in_use"]}
    update_tournament(tournament, host=host, groups=["B", "Monday", "C"])
    update_tournament(tournament, host=host, groups=["B", "Monday"])
    join_tournament(tournament, person("Ben"))
    assert groups_in(tournament) == {"Ada": "Monday", "Ben": "Monday"}
    assert tournament.amendments.count() == 2

    copy = copy_tournament(tournament, host=host, slug="next", title="Next", closes_at=in_days(9))
    assert (copy.group_label, copy.groups, copy.listed_addresses.count()) == ("Section", ["B", "Monday"], 0)
    update_tournament(tournament, host=host, groups=[])
    assert groups_in(tournament) == {"Ada": "", "Ben": ""} and not ListedAddress.objects.exists()
    with refused("too_long"):
        update_tournament(tournament, host=host, groups=["x" * 101])


def test_a_host_sets_a_group_and_finds_it_in_the_roster_the_gradebook_and_the_export():
    tournament = sections(groups=["007", "B"])
    ada, _ = make_entrant(tournament, "Ada"), make_entrant(tournament, "Cy")
    forecast(ada, make_question(tournament), 0.7)
    client, api, path = client_for(host_of(tournament)), Caller(host_of(tournament)), "/t/cup/host/entrants/"
    stale = form_values(client.get(f"{path}1/")) | {"decision": "group", "group": "B"}
    assert api.ok("PUT", f"{T}entrants/1/group/", {"group": "007"})["group"] == "007"
    client.post(f"{path}1/", stale)
    submit(client, f"{path}2/", {"decision": "group", "group": "B"})
    assert groups_in(tournament) == {"Ada": "007", "Cy": "B"}
    assert api.refused("PUT", f"{T}entrants/1/group/", {"group": "C"}) == (400, "unknown_group", "group")
    assert api.listed(f"{T}entrants/?group=b", "name") == ["Cy"]
    assert [row.select("td")[2].text for row in soup_of(client.get(f"{path}?q=007")).select("tbody tr")] == [
        "007"
    ]
    assert csv_rows(api.send("GET", f"{T}export/forecasts.csv"))[0]["group"] == "'007"

    gradebook = client.get(f"{path}roster.csv").getvalue().replace(b",B\r", b",Late\r")
    done = client.post(f"{path}groups/", {"file": SimpleUploadedFile("edited.csv", gradebook)}, follow=True)
    assert groups_in(tournament) == {"Ada": "007", "Cy": "Late"} and "“Late”" in notices(done, "status")


def test_a_list_gives_groups_to_those_who_are_in_and_to_those_who_join_later():
    tournament = sections(entrants_choose_group=True)
    ada = join_tournament(tournament, person("Ada"), group="B").user
    join_tournament(tournament, person("Di"), group="B")
    text = "Class list\nName;E-mail;Group;Section\nAda;ADA@example.org;x;a\n"
    text += "Ben;ben@example.org;x;C\nDi;di@example.org;x;"
    assert send_list(tournament, text).json() == {"entrants": 1, "waiting": 1, "new_groups": ["C"]}
    ben = person("Ben")
    assert not soup_of(client_for(ben).get("/t/cup/join/")).select("[name=group]")
    join_tournament(tournament, ben, group="A")
    join_tournament(tournament, as_bot(ada, "Bot"))
    assert groups_in(tournament) == {"Ada": "A", "Ben": "C", "Di": "B", "Bot": "A"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("email,team\nada@example.org,A", "“Section” column"),
        (
            "email,section\nada@example.org,New\nada@example.org,B",
            "Line 3: “ada@example.org” is in two groups",
        ),
        ("email,section\nada@example.org,New\nben.example.org,B", "line 3"),
        ("email,section\nada@example.org,New\n,B", "Line 3: this row names nobody"),
        ("forecaster,section\nAda,New\nZed,B", "no entrant is called “Zed”"),
        ("email,parent email,section\nada@example.org,mum@example.org,A", "several addresses"),
        ("email,section\nada@example.org,", "No row"),
    ],
)
def test_a_faulty_list_changes_nothing(text, cause):
    tournament = sections()
    join_tournament(tournament, person("Ada"))
    assert cause in send_list(tournament, text).json()["message"]
    assert groups_in(tournament) == {"Ada": ""} and Tournament.objects.get().groups == ["A", "B"]


def test_an_invitation_list_carries_groups_once_the_host_has_set_them_up(smtp):
    tournament = make_tournament()
    client, path = client_for(host := host_of(tournament)), "/t/cup/host/invitations/"
    pasted = {"addresses": "Email\tGroup\nada@example.org\tA"}
    submit(client, path, pasted)
    assert Tournament.objects.get().groups == []
    update_tournament(tournament, host=host, group_label="Section")
    roster = SimpleUploadedFile("class.csv", b"Name,Email,Section\nBen,ben@example.org,B\n")
    submit(client, path, pasted | {"roster": roster, "days": 3})
    invitation = tournament.invitations.first()
    body = {"addresses": ["Cy <Cy@example.org>"], "group": "b"}
    Caller(host).ok("POST", f"{T}invitations/{invitation.pk}/mail/", body)
    for name in "Ada", "Ben", "Cy":
        submit(client_for(person(name)), invitation.get_absolute_url(), {})
    assert groups_in(tournament) == {"Ada": "A", "Ben": "B", "Cy": "B"}


def test_every_way_in_takes_a_choice_and_none_needs_one():
    tournament = sections(entrants_choose_group=True)
    invitation = create_invitation(tournament, host=host_of(tournament))
    submit(client_for(person("Ada")), "/t/cup/join/", {"group": "A"})
    submit(client_for(person("Ben")), invitation.get_absolute_url(), {"group": "B"})
    assert Caller(person("Cy")).ok("POST", f"{T}join/", {"group": "a"})["group"] == "A"
    Caller(person("Di")).ok("POST", f"invitations/{invitation.token}/accept/", {"group": "B"})
    eve, fay = Caller(person("Eve")), client_for(person("Fay"))
    assert eve.refused("POST", f"{T}join/", {"group": "C"}) == (400, "unknown_group", "group")
    eve.ok("POST", f"{T}join/", {})
    eve.ok("PATCH", f"{T}me/", {"group": "A"})
    assert eve.refused("PATCH", f"{T}me/", {"name": "Evil", "group": "B"}) == (409, "in_a_group", "group")
    submit(fay, "/t/cup/join/", {"group": ""})
    assert "no-group" in says(fay.get("/t/cup/me/"))
    assert "B" in says(submit(fay, "/t/cup/me/name/", {"group": "B"}))["group"]

    old, gus = tournament.entrants.create(number=99, name="Gus", claimable=True), client_for(person("Gus"))
    asked = submit(gus, issue_claim_link(old, host=host_of(tournament)), {}).redirect_chain[-1][0]
    submit(gus, asked, {"group": "A"})
    assert "".join(tournament.entrants.order_by("number").values_list("group", flat=True)) == "ABABABA"


@pytest.mark.parametrize("chosen", ["", "A", "Gone"])
def test_answers_given_before_joining_outlast_any_choice(chosen):
    make_question(sections(entrants_choose_group=True))
    client = client_for(person("Ada"))
    submit(client, "/t/cup/forecast/", {"forecast-1-0": "70"})
    response = submit(client, "/t/cup/join/", {"group": chosen})
    if chosen == "Gone":
        assert list(faults(response)) == ["group"]
        submit(client, "/t/cup/join/", {})
    assert Forecast.objects.get().entrant.group == chosen.replace("Gone", "")


def test_nobody_chooses_unless_the_host_allows_it_and_outsiders_learn_no_group():
    tournament, ada = sections(), person("Ada")
    assert not soup_of(client_for(ada).get("/t/cup/join/")).select("[name=group]")
    assert Caller(ada).refused("POST", f"{T}join/", {"group": "A"}) == (403, "hosts_set_groups", "group")
    hidden = {"visibility": "members", "entry": "approval", "entrants_choose_group": True}
    update_tournament(tournament, host=host_of(tournament), **hidden)
    assert "Section" not in client_for(ada).get("/t/cup/join/").text
    assert len({Caller(ada).send("POST", f"{T}join/", {"group": each}).content for each in "AC"}) == 1


def test_a_group_is_in_your_data_and_goes_with_it():
    tournament = sections()
    send_list(tournament, "email,group\nada@example.org,A")
    ada = join_tournament(tournament, person("Ada"))
    set_group(ada, "B", host=host_of(tournament))
    data = own_data(ada.user)
    assert (data["listed_in_groups"], data["entries"][0]["group"]) == (["A"], "B")
    delete_own_data(ada.user)
    assert groups_in(tournament) == {"Anonymous 1": ""} and not ListedAddress.objects.exists()
    assert tournament.audit_log.get(action="set group").details == {}


def imported(tmp_path, text, *options):
    (path := tmp_path / "forecasts.csv").write_text(text)
    call_command("import_tournament", "old", path, *options)
    return Tournament.objects.get(slug="old")


def test_an_import_reads_groups_from_a_long_or_a_wide_file(tmp_path):
    long = "forecaster,question,probability,Dept\nAda,q,0.9,\nBen,q,0.2,sales\nAda,r,0.1,Sales \nCy,q,0.5,\n"
    tournament = imported(tmp_path, long, "--column", "group=Dept")
    assert groups_in(tournament) == {"Ada": "sales", "Ben": "sales", "Cy": ""}
    assert (tournament.group_label, tournament.groups) == ("Dept", ["sales"])

    client = client_for(make_user(may_host=True))
    wide = SimpleUploadedFile("form.csv", b"Name,Section,Rain?\nSam,1,0.9\nSam,0,0.2\n")
    preview = client.post("/import/", {"forecasts": wide}).url + "&group=Section&same_name=people"
    submit(client, preview, {"slug": "web"})
    work()
    tournament = Tournament.objects.get(slug="web")
    assert groups_in(tournament) == {"Sam": "1", "Sam (2)": "0"} and tournament.questions.count() == 1


def test_an_import_refuses_an_entrant_in_two_groups_and_says_how_to_drop_the_column(tmp_path):
    text = "forecaster,question,probability,group\nAda,q,0.9,A\nAda,r,0.1,B\n"
    with pytest.raises(CommandError, match=r"line 3.*two groups.*ignore=group"):
        imported(tmp_path, text)
    assert imported(tmp_path, text, "--column", "ignore=group").groups == []
    assert Entrant.objects.get().group == ""
