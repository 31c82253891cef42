"""The audit log and amendments, in words."""

import re
from datetime import UTC, datetime

import pytest

from competitions.core.features import ACTIONS, register_actions
from competitions.formats.questions.resolutions import annul_question, resolve_question
from competitions.formats.questions.writing import delete_question, update_question
from competitions.people.entrants import approve_entrant, remove_entrant
from competitions.people.entry import take_role
from competitions.people.host_actions import host_action
from competitions.people.invitations import create_invitation, remove_host
from competitions.people.own_data import delete_own_data
from competitions.publishing.reviews import disqualify_group
from competitions.tournaments.settings import update_tournament
from scoring.kinds import Choice
from tests import publishing
from tests.competitions.publishing.worlds import with_copies
from tests.factories import (
    CHOICE,
    client_for,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    resolve,
)
from tests.pages import soup_of

pytestmark = pytest.mark.django_db

NOON = datetime(2090, 6, 1, 12, tzinfo=UTC)


def words(element):
    return " ".join(element.text.split())


def logged(cup):
    """Each entry's lines, newest first, without the one that says when and who."""
    page = soup_of(client_for(host_of(cup)).get("/t/cup/host/audit/"))
    return [[words(line) for line in entry.select("p")[:-1]] for entry in page.select(".list li")]


def test_settings_read_the_same_in_the_log_and_in_the_rules():
    cup = make_tournament(timezone="Asia/Tokyo", prizes=[50_000])
    make_entrant(cup)
    changes = {"prizes": [7_501, 7_500], "closes_at": NOON, "mechanism": "elf", "final_scope": "private"}
    update_tournament(cup, host=host_of(cup), options={"min_coverage": 0.25}, **changes)
    update_tournament(cup, host=host_of(cup), currency="EUR")
    expected = {
        ("Prizes", "500 USD", "75.01 USD; 75.00 USD"),
        ("Close", "Not set", "1 Jun 2090, 21:00 JST"),
        ("Mechanism", "WOMAC", "ELF"),
        ("Deciding questions", "All questions", "Private questions alone"),
        ("Minimum coverage", "50%", "25%"),
    }
    assert set(logged(cup)[1][1:]) == {f"{label}: {old} → {new}" for label, old, new in expected}
    amendment = soup_of(client_for().get("/t/cup/rules/")).select("details")[1]
    assert (
        set(zip(*(map(words, amendment.select(tag)) for tag in ("dt", "del", "ins")), strict=True))
        == expected
    )


def test_what_a_host_typed_is_not_taken_for_a_time_or_a_person():
    cup = make_tournament()
    make_entrant(cup, "Ada")
    question = make_question(cup, key="entrant 1", title="Soon", shape=CHOICE)
    update_question(question, host=host_of(cup), title=NOON.isoformat(), shape=Choice(("Red", "Tan")))
    assert set(logged(cup)[0]) == {
        f"Changed a question: {NOON.isoformat()} (entrant 1)",
        f"Title: Soon → {NOON.isoformat()}",
        "Options: Red, Green, Blue → Red, Tan",
    }


def test_people_appear_by_name_until_they_delete_their_data():
    cup, cohost = make_tournament(entry="approval"), make_user("Grace")
    ada, host = make_entrant(cup, "Ada"), host_of(cup)
    approve_entrant(ada, host=host)
    remove_entrant(ada, host=host, reason="A mistake")
    approve_entrant(ada, host=host)
    take_role(create_invitation(cup, host=host, role="host"), cohost)
    remove_host(cup.hosts.get(user=cohost), host=host)
    removed, became, _, reinstated, _, approved, _ = (entry[0] for entry in logged(cup))
    assert (removed, "co-host link" in became) == ("Removed a host: Grace", True)
    assert (approved, reinstated) == (
        "Approved an entrant: Ada (no. 1)",
        "Reinstated an entrant: Ada (no. 1)",
    )
    delete_own_data(ada.user)
    delete_own_data(cohost)
    assert not re.search(r"Ada|Grace|Host \d", str(logged(cup)))


def test_a_whole_tournaments_log_has_no_raw_values():
    cup, *_ = with_copies(mechanism="elf")
    group = max(publishing.review(cup).groups, key=lambda group: len(group.members))
    disqualify_group(cup, group.key, host=host_of(cup), reason="Copies", spared=[1])
    publishing.publish(cup)
    entries = logged(cup)
    assert "Spared: Stranger 1 (no. 1)" in (lines := [line for entry in entries for line in entry])
    assert not [line for line in lines if re.search(r"[\[{_]|\dT\d|entrants? \d|True|False", line)]
    assert {entry[0].partition(":")[0] for entry in entries} <= {each.words for each in ACTIONS.values()}


def test_an_unknown_action_is_still_legible():
    cup = make_tournament(timezone="Asia/Tokyo")
    details = {"starts_at": NOON, "rooms": ["A", "B"], "seats": {"front_row": 1200}, "paid": False}
    cup.audit_log.update(action="book a hall", subject="finals", details=details)
    assert set(logged(cup)[0]) == {
        "Book a hall: Finals",
        "Starts at: 1 Jun 2090, 21:00 JST",
        "Rooms: A, B",
        "Seats: Front row: 1,200",
        "Paid: No",
    }


def test_an_action_that_no_feature_declares_fails_and_changes_nothing():
    cup = make_tournament()
    with (
        pytest.raises(LookupError, match="book a hall"),
        host_action(cup, by=host_of(cup), action="book a hall"),
    ):
        cup.invitations.create(expires_at=NOON)
    assert not cup.invitations.exists()


def test_two_features_cannot_declare_one_action():
    with pytest.raises(ValueError, match="seal"):
        register_actions({"seal": "Fed the seal"})


def test_endings_have_their_words_although_they_are_logged_in_bulk():
    cup = make_tournament()
    host = host_of(cup)
    resolve(make_question(cup, key="a", title="Rain?"), 1)
    annul_question(make_question(cup, key="b", title="Snow?"), host=host, reason="Unclear")
    held = make_question(cup, key="c", title="Sun?", closes_at=NOON, private=True)
    resolve_question(held, "yes", host=host, known_at="hosts_only")
    assert [lines[0] for lines in logged(cup)[:-1:2]] == [
        "Recorded an outcome to take effect at the close: Sun? (c)",
        "Annulled a question: Snow? (b)",
        "Resolved a question: Rain? (a)",
    ]


def test_a_question_is_named_by_its_title_even_after_its_key_has_passed_to_another():
    cup = make_tournament()
    host = host_of(cup)
    update_question(make_question(cup, key="a", title="Rain?"), host=host, key="rain")
    delete_question(make_question(cup, key="a", title="Snow?"), host=host)
    resolve(make_question(cup, key="a", title="Sun?"), 1)
    assert [lines[0].partition(": ")[2] for lines in logged(cup)[:-1]] == [
        *["Sun? (a)"] * 2,
        *["Snow? (a)"] * 2,
        *["Rain? (rain)"] * 2,
    ]
