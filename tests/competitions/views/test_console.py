import csv
import io
from datetime import UTC, datetime

import pytest
from django.utils import timezone

from competitions.formats.questions.writing import update_question
from competitions.models import Entrant, Run, Tournament
from competitions.tournaments.settings import update_tournament
from tests import publishing
from tests.demo import create_demo
from tests.factories import (
    NUMERIC,
    board_rows,
    body_of,
    client_for,
    forecast,
    host_of,
    in_days,
    make_question,
    make_tournament,
    make_user,
    played_tournament,
    refused,
    resolve_all,
)
from tests.pages import faults, figures_in, form_values, notices, previewed, says, soup_of, submit, text_of

pytestmark = pytest.mark.django_db

CONSOLE = "/t/cup/host/"
NEW = {"title": "The Cup", "slug": "cup", "mechanism": "standard"}


def host_client(tournament):
    return client_for(host_of(tournament))


def test_a_new_tournament_has_a_deadline_and_the_recommended_mechanism():
    client = client_for(make_user(may_host=True))
    page = client.get("/new/")
    assert form_values(page)["mechanism"] == "blend" and form_values(page)["closes_at"]
    assert len(soup_of(page).select("[name=mechanism]")) == 6
    assert soup_of(page).select_one("label:has([data-says=recommended]) input")["value"] == "blend"
    submit(
        client,
        "/new/",
        NEW | {"timezone": "Asia/Tokyo", "closes_at": "2199-01-01T09:00", "prizes": "100\n12.50"},
    )
    tournament = Tournament.objects.get()
    assert (tournament.closes_at, tournament.prizes) == (datetime(2199, 1, 1, tzinfo=UTC), [10_000, 1_250])
    assert tournament.options["min_coverage"] == 0.5


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"prizes": "1.000"}, "two decimals"),
        ({"prizes": "1.000"}, "two decimals"),
        ({"k": "7"}, "k must be"),
        ({"closes_at": "0001-01-01T00:00"}, "Give a year"),
    ],
)
def test_a_bad_setting_is_explained(typed, message):
    assert message in text_of(submit(client_for(make_user(may_host=True)), "/new/", NEW | typed))
    assert not Tournament.objects.exists()


@pytest.mark.parametrize("locked", [False, True])
def test_saving_forms_untouched_changes_nothing(locked):
    tournament, questions, _ = played_tournament(
        closes_at=in_days(3), description="Two\nlines", prizes=[1050], timezone="Europe/Paris"
    )
    make_question(tournament, description="Two\nlines", closes_at=in_days(2), opens_at=in_days(-1))
    if locked:
        resolve_all(questions)
    client = host_client(tournament)
    for path in ("settings/", "questions/1/", "questions/5/"):
        assert "Saved." in text_of(submit(client, CONSOLE + path, {}))
    assert not tournament.amendments.exists()
    assert [entry.details for entry in tournament.audit_log.all()[:3]] == [{}, {}, {}]


def test_questions_are_written_drafted_scheduled_and_reworded():
    tournament = make_tournament()
    client, new = host_client(tournament), CONSOLE + "questions/new/"
    submit(
        client,
        new,
        {"title": "Which?", "kind": "choice", "options": "Red\r\n\r\nBlue", "description": "**Bold**"},
    )
    submit(
        client, new, {"title": "How many?", "kind": "numeric", "lower": "0", "upper": "1e3", "draft": "on"}
    )
    submit(client, new, {"title": "Later?", "opens_at": "2199-01-01T00:00"})
    assert "lower" in faults(submit(client, new, {"title": "Bad", "kind": "numeric"}))
    assert [(each.options, each.upper) for each in tournament.questions.all()] == [
        (["Red", "Blue"], ""),
        ([], "1000"),
        ([], ""),
    ]
    overview = text_of(client_for().get("/t/cup/"))
    assert "Which?" in overview and "How many?" not in overview and "Later?" not in overview
    assert client_for().get("/t/cup/questions/2/").status_code == 404

    submit(client, CONSOLE + "questions/1/", {"title": "Which colour?"})
    page = soup_of(client_for().get("/t/cup/questions/1/"))
    assert (page.select_one(".prose strong").text, page.find("del").text, page.ins.text) == (
        "Bold",
        "Which?",
        "Which colour?",
    )


def test_a_backdated_resolution_shows_what_it_cuts_off_before_it_does(set_clock):
    tournament, questions, entrants = played_tournament()
    known_at = in_days(1)
    set_clock(in_days(2))
    forecast(entrants[3], questions[0], 1)
    client, path = host_client(tournament), CONSOLE + "questions/1/resolve/"
    asked = submit(
        client, path, {"outcome": "yes", "source": "The news", "known_at": f"{known_at:%Y-%m-%dT%H:%M}"}
    )
    [doubt] = asked.context["doubts"]
    assert (doubt.code, figures_in(doubt.message)) == ("cuts_off_forecasts", {"1"})
    assert doubt.message in soup_of(asked).text
    assert not tournament.runs.filter(kind="scoring").exists()
    client.post(path, form_values(asked))
    assert board_rows(tournament)[-1] == ("Di", 4, 0.64)
    assert "Forecasts cut off: 1" in text_of(client.get(CONSOLE + "audit/"))
    assert "after-the-cutoff" in says(client_for(entrants[3].user).get("/t/cup/questions/1/"))


def test_annulling_and_undoing():
    tournament, questions, _ = played_tournament()
    resolve_all(questions)
    client = host_client(tournament)
    assert "reason_required" in says(client.post(CONSOLE + "questions/1/annul/", follow=True))
    client.post(CONSOLE + "questions/1/annul/", {"reason": "Ambiguous"})
    client.post(CONSOLE + "questions/2/undo/")
    assert board_rows(tournament)[0] == ("Ada", 1, 0.04)
    assert "Ambiguous" in text_of(client_for().get("/t/cup/questions/1/"))


def test_questions_are_added_and_resolved_from_files_all_or_nothing():
    tournament = make_tournament(timezone="America/New_York")
    client = host_client(tournament)

    def confirm(path, content):
        return client.post(previewed(client, CONSOLE + path, content).redirect_chain[-1][0], follow=True)

    header = "question;title;options;closes_at\n"
    assert "Line 3" in text_of(confirm("questions/add-file/", header + "a;Rain?;;\nb;Old;;2001-01-01\n"))
    confirm("questions/add-file/", header + "a;Rain?;;2030-07-01 12:00\nb;Which?;Red|Blue;\n")
    assert [each.closes_at for each in tournament.questions.all()] == [
        datetime(2030, 7, 1, 16, tzinfo=UTC),
        None,
    ]

    assert "Line 3" in text_of(
        confirm("questions/resolve-file/", "question,outcome,known_at\na,1,\nb,Red,2999-01-01\n")
    )
    assert not tournament.runs.exists()
    confirm("questions/resolve-file/", "question,outcome\na,TRUE\nb,annulled\n")
    assert [str(each.resolution) for each in tournament.questions.all()] == ["Yes", "Annulled"]
    assert tournament.runs.count() == 1


def test_the_roster_gives_contact_coverage_and_place_and_takes_decisions():
    tournament, questions, entrants = played_tournament()
    make_question(tournament)
    resolve_all(questions)
    client, manage = host_client(tournament), CONSOLE + "entrants/2/"
    assert notices(client.post(manage, {"decision": "disqualify"}), "alert")
    client.post(manage, {"decision": "disqualify", "reason": "Two accounts"})
    places = {name: str(rank) for name, rank, _ in board_rows(tournament, "private", "womac")}
    rows = list(csv.reader(io.StringIO(body_of(client.get(CONSOLE + "entrants/roster.csv")))))
    assert rows[1][:8] == ["1", "Ada", entrants[0].user.email, "active", "no", "4", "0.8", places["Ada"]]
    assert (rows[2][3], rows[2][-1]) == ("disqualified", "")
    assert "Two accounts" in text_of(client_for(entrants[1].user).get("/t/cup/"))
    assert [
        row.entrant.name
        for row in client.get(CONSOLE + "entrants/", {"q": entrants[2].user.email}).context["rows"]
    ] == ["Cy"]


def test_a_claim_link_hands_over_an_imported_entry_once():
    create_demo()
    admin = client_for(make_user(is_superuser=True))
    assert body_of(admin.post("/t/demo/host/entrants/claim-links.csv", follow=True)).count("/claim/") == 40
    link = admin.post("/t/demo/host/entrants/3/", {"decision": "claim"}, follow=True).context["link"]
    assert faults(admin.post(link)) == {"__all__": ["is_host"]}
    user = make_user()
    assert client_for(user).get(link + "x/").status_code == 404
    client_for(user).post(link)
    assert Entrant.objects.get(user=user).name == "Simulated 03"
    assert client_for(make_user()).post(link).status_code == 404


def test_invitation_links_bring_in_entrants_and_a_cohost():
    tournament = make_tournament(visibility="members")
    client = host_client(tournament)
    submit(client, CONSOLE + "invitations/", {})
    page = submit(client, CONSOLE + "invitations/", {"role": "host"})
    for_host, for_entrants = (field["value"] for field in soup_of(page).select(".copyable input"))
    offer = text_of(client_for().get(for_entrants))
    assert "forecasts become public" in offer and "Create an account" in offer
    assert "Ada" in notices(submit(client_for(make_user("Ada")), for_entrants, {}), "status")
    cohost = client_for(make_user())
    cohost.post(for_host)
    cohost.post(f"{CONSOLE}invitations/{tournament.invitations.get(role='entrant').pk}/revoke/")
    assert client_for().get(for_entrants).status_code == 404


def test_a_failed_run_shows_its_error_and_can_be_retried():
    tournament, questions, _ = played_tournament()
    client = host_client(tournament)
    submit(client, CONSOLE + "questions/1/resolve/", {"outcome": "yes"})
    Run.objects.update(state="failed", error="Out of memory", finished_at=timezone.now())
    assert "Out of memory" in text_of(client.get(CONSOLE + "runs/"))
    client.post(f"{CONSOLE}runs/{Run.objects.get(kind='scoring').pk}/retry/")
    assert len(board_rows(tournament)) == len(questions)


def test_deleting_needs_the_address_typed():
    client = host_client(make_tournament())
    client.post(CONSOLE + "settings/delete/", {"slug": "yes"})
    assert Tournament.objects.exists()
    client.post(CONSOLE + "settings/delete/", {"slug": "cup"})
    assert not Tournament.objects.exists()


def test_a_form_left_open_does_not_undo_newer_changes():
    tournament, questions, _ = played_tournament(closes_at=in_days(3))
    client, host, deadline = host_client(tournament), host_of(tournament), in_days(9)
    stale = {path: form_values(client.get(CONSOLE + path)) for path in ("settings/", "questions/1/")}
    update_tournament(tournament, host=host, visibility="members", closes_at=deadline, mechanism="standard")
    update_question(questions[0], host=host, private=True)
    for path, values in stale.items():
        client.post(CONSOLE + path, values | {"title": "Renamed"})
    tournament.refresh_from_db()
    assert (tournament.visibility, tournament.closes_at, tournament.mechanism) == (
        "members",
        deadline,
        "standard",
    )
    assert (tournament.title, *tournament.questions.values_list("title", "private")[0]) == (
        "Renamed",
        "Renamed",
        True,
    )


def test_exports_are_in_the_audit_log():
    tournament = make_tournament()
    for path in (CONSOLE + "entrants/roster.csv", "/api/v1/tournaments/cup/export/forecasts.csv"):
        host_client(tournament).get(path)
    assert [entry.subject for entry in tournament.audit_log.filter(action="export")] == [
        "forecasts",
        "roster",
    ]


def test_a_lotterys_roster_gives_the_places_drawn_and_never_the_odds():
    tournament, questions, _ = played_tournament(mechanism="elf", prizes=[100])
    resolve_all(questions)

    def places():
        return {
            row.entrant.number: row.place
            for row in host_client(tournament).get(CONSOLE + "entrants/").context["rows"]
        }

    assert set(places().values()) == {None}
    drawn = {number: place for place, number, _ in publishing.publish(tournament).places}
    assert places() == {number: drawn.get(number) for number in range(1, 5)}


def test_an_outcome_outside_the_range_needs_confirming():
    tournament = make_tournament()
    question = make_question(tournament, shape=NUMERIC)
    client, path = host_client(tournament), CONSOLE + "questions/1/resolve/"
    assert "outcome" in faults(submit(client, path, {"outcome": "1,200"}))
    asked = submit(client, path, {"outcome": "1200"})
    assert asked.context["doubts"][0].message in soup_of(asked).text and not question.resolutions.exists()
    client.post(path, form_values(asked))
    assert question.resolutions.get().outcome == "1200"


def test_a_tournament_decided_by_private_questions_cannot_be_sealed_without_one():
    tournament = make_tournament(final_scope="private")
    resolve_all([make_question(tournament)])
    assert "no-private-question" in says(host_client(tournament).get(CONSOLE))
    with refused("no_private_questions"):
        publishing.seal(tournament)
