"""The host's pages about people: places, claim links, invitees and co-hosts."""

import csv
import io

import pytest
from django.core import signing
from django.core.files.uploadedfile import SimpleUploadedFile

from competitions.models import Entrant, Letter, Run
from competitions.people.claims import issue_claim_link
from competitions.people.entrants import disqualify_entrant
from competitions.people.entry import claim_entry, take_role
from competitions.people.invitations import create_invitation
from competitions.views.forms.entry import InvitationForm
from tests import publishing
from tests.competitions.formats.questions.files.samples import workbook
from tests.factories import (
    body_of,
    client_for,
    host_of,
    in_days,
    make_tournament,
    make_user,
    played_tournament,
    refused,
    resolve_all,
    work,
)
from tests.pages import form_values, soup_of, text_of

pytestmark = pytest.mark.django_db

CONSOLE = "/t/cup/host/"
API = "/api/v1/tournaments/cup/"


@pytest.fixture
def imported():
    return Entrant.objects.create(tournament=make_tournament(), number=1, name="Old", claimable=True)


def works(link):
    return client_for().get(link).status_code == 200


def link_in(download):
    [row] = csv.DictReader(io.StringIO(body_of(download)))
    return row["link"]


def places(host):
    return [row["rank"] for row in host.get(API + "entrants/").json()["results"]]


def test_the_roster_gives_no_place_from_an_outdated_board():
    cup, questions, entrants = played_tournament(mechanism="standard")
    resolve_all(questions)
    host = client_for(host_of(cup))
    assert places(host) == [1, 2, 3, 4]
    disqualify_entrant(entrants[0], host=host_of(cup), reason="Two accounts")
    assert places(host) == [None] * 4
    assert soup_of(host.get(CONSOLE + "entrants/")).select("#roster[hx-get] caption")
    work(Run.Kind.SCORING)
    assert places(host) == [None, 1, 2, 3]
    assert not soup_of(host.get(CONSOLE + "entrants/")).select("#roster[hx-get]")


def test_a_lotterys_winner_has_no_place_once_disqualified():
    cup, questions, entrants = played_tournament(mechanism="elf")
    resolve_all(questions)
    winner = publishing.publish(cup).places[0][1]
    host = client_for(host_of(cup))
    assert places(host)[winner - 1] == 1
    publishing.reopen(cup)
    disqualify_entrant(entrants[winner - 1], host=host_of(cup), reason="Two accounts")
    assert places(host)[winner - 1] is None


def test_each_new_claim_link_ends_the_one_before(imported):
    host = client_for(host_of(imported.tournament))

    def by_page():
        return host.post(CONSOLE + "entrants/1/", {"decision": "claim"}, follow=True).context["link"]

    def by_file():
        return link_in(host.post(CONSOLE + "entrants/claim-links.csv", follow=True))

    def by_api():
        return host.post(API + "entrants/1/claim-link/").json()["url"]

    assert not works(
        f"/claim/{signing.dumps(imported.pk, salt='competitions.claim')}/"
    )  # it was never issued
    link = by_api()
    for issue in (by_page, by_file, by_api, by_page):
        assert works(link)
        old, link = link, issue()
        assert not works(old)
    client_for(user := make_user()).post(link)
    assert Entrant.objects.get().user == user
    assert not works(link)


def test_after_a_double_tap_either_answer_shows_a_working_link(imported):
    host, page = client_for(host_of(imported.tournament)), CONSOLE + "entrants/1/"
    tap = form_values(host.get(page)) | {"decision": "claim"}
    for answer in [host.post(page, tap), host.post(page, tap)]:
        assert works(soup_of(host.get(answer.url)).select_one(".copyable input")["value"])


def test_downloading_the_current_links_ends_none(imported):
    host, file = client_for(host_of(imported.tournament)), CONSOLE + "entrants/claim-links.csv"
    assert "/claim/" not in body_of(host.get(file))
    sent = link_in(host.post(file, follow=True))
    assert works(link_in(host.get(file))) and works(sent)


def test_looking_at_a_claim_link_again_does_not_prolong_it(imported, time_machine):
    host = host_of(imported.tournament)
    issue_claim_link(imported, host=host)
    time_machine.move_to(in_days(29))
    link = client_for(host).get(CONSOLE + "entrants/1/").context["link"]
    assert works(link)
    time_machine.move_to(in_days(2))
    assert not works(link)
    assert client_for(host).get(CONSOLE + "entrants/1/").context["link"] is None


def test_a_claim_that_races_a_new_link_is_refused(imported):
    issue_claim_link(Entrant.objects.get(), host=host_of(imported.tournament))
    with refused("already_claimed"):
        claim_entry(imported, make_user())


@pytest.mark.parametrize(
    ("typed", "addresses"),
    [
        ("Ada Lovelace <ada@example.org>", ["ada"]),
        (
            '"Lovelace, Ada" <ada@example.org>; Ben O\'Neil <ben@example.org>,\r\n<cy@example.org>',
            ["ada", "ben", "cy"],
        ),
        ('"ada@home" <ada@example.org>', ["ada"]),
        ("ada@example.org ben@example.org\ncy@example.org;", ["ada", "ben", "cy"]),
        ("Ada Lovelace\tada@example.org\r\nBen\tben@example.org\t2027", ["ada", "ben"]),
        ("Name,Email\nAda Lovelace,ada@example.org\n,\nBen,ben@example.org", ["ada", "ben"]),
        ("```\nada@example.org\n```", ["ada"]),
        ("Dow, Dee <dee@example.org>; Fox, Flo <flo@example.org>", ["dee", "flo"]),
        ("Name,Email\nAda,ada@example.org\nBen,", None),
        ("Name,Email,Tutor\nAda,ada@example.org,tutor@example.org", None),
        ("ada.example.org, Ben <ben@example.org>", None),
        ("Ada <ada>", None),
        ("Ada <>", None),
    ],
)
def test_invitees_are_read_as_mail_programs_write_them(typed, addresses):
    form = InvitationForm({"role": "entrant", "days": 1, "addresses": typed})
    assert form.is_valid() == bool(addresses)
    assert form.cleaned_data.get("addresses") == (addresses and [f"{name}@example.org" for name in addresses])


@pytest.mark.parametrize(
    ("content", "invited"),
    [
        (
            'Class 4\nName;E-mail address\n"Dow; Dée";dee@example.org\nFlo;flo@example.org'.encode("cp1252"),
            ["dee", "flo"],
        ),
        (workbook(Class=[["Dee", "dee@example.org"], ["Flo", "flo@example.org"]]), ["dee", "flo"]),
        (b"Name,Email\nDee,dee@example.org\nFlo,", []),
        (b"Name,Year\nDee,4", []),
        (b"\0\1", []),
    ],
    ids=["csv", "xlsx", "one is missing", "no addresses", "binary"],
)
def test_a_roster_can_be_a_file(settings, content, invited):
    settings.BRIERPATCH = settings.BRIERPATCH | {"SEND_MAIL": True, "SITE_URL": "https://example.org"}
    cup, file = make_tournament(), SimpleUploadedFile("class", content)
    client_for(host_of(cup)).post("/t/cup/host/invitations/", {"role": "entrant", "days": 1, "roster": file})
    assert sorted(each.address for each in Letter.objects.all()) == [
        f"{name}@example.org" for name in invited
    ]
    assert cup.invitations.exists() == bool(invited)


def test_the_api_takes_an_invitee_with_a_name(settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"SEND_MAIL": True, "SITE_URL": "https://example.org"}
    cup = make_tournament()
    path = f"{API}invitations/{create_invitation(cup, host=host_of(cup)).pk}/mail/"
    client_for(host_of(cup)).post(
        path, {"addresses": ["Ada <ada@example.org>"]}, content_type="application/json"
    )
    assert Letter.objects.get().address == "ada@example.org"


def test_the_invitations_page_says_when_mail_is_failing():
    cup = make_tournament()
    Run.objects.create(kind=Run.Kind.MAIL, error="550 5.4.5 Daily quota")
    assert "550 5.4.5" in text_of(client_for(host_of(cup)).get(CONSOLE + "invitations/"))


def test_removing_a_host_is_confirmed_first():
    cup, cohost = make_tournament(host=make_user("Founder", may_host=True)), make_user()
    take_role(create_invitation(cup, host=host_of(cup), role="host"), cohost)
    client, path = client_for(cohost), f"{CONSOLE}invitations/hosts/{cup.hosts.earliest('id').pk}/remove/"
    asked = client.post(path)
    assert "Founder" in text_of(asked) and cup.hosts.filter(active=True).count() == 2
    client.post(path, form_values(asked))
    assert cup.hosts.get(active=True).user == cohost
