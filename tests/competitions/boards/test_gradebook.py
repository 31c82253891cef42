import csv

import pytest

from competitions.formats.questions.resolutions import annul_question
from competitions.models import Entrant
from competitions.people.entry import claim_entry
from competitions.people.teams import join_team, renew_team_link
from tests.factories import (
    body_of,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    resolve,
)

pytestmark = pytest.mark.django_db


def gradebook(cup):
    text = body_of(client_for(host_of(cup)).get("/t/cup/host/entrants/roster.csv"))
    return list(csv.DictReader(text.lstrip("\ufeff").splitlines()))


@pytest.mark.parametrize("fourth", ["annulled", "resolved before anyone joined", "scheduled"])
def test_coverage_is_of_the_questions_that_could_be_answered(fourth):
    cup = make_tournament()
    questions = [make_question(cup) for _ in range(3)]
    other = make_question(cup, opens_at=in_days(2) if fourth == "scheduled" else None)
    if fourth == "annulled":
        annul_question(other, host=host_of(cup), reason="A slip")
    elif fourth != "scheduled":
        resolve(other, 1)
    ada = make_entrant(cup, "Ada")
    for question in questions:
        forecast(ada, question, 0.6)
    assert [(row["answered"], float(row["coverage"])) for row in gradebook(cup)] == [("3", 1)]


def test_an_annulled_answer_makes_up_for_no_other_and_a_question_that_all_skipped_still_counts():
    cup = make_tournament()
    annulled, answered, skipped = (make_question(cup) for _ in range(3))
    ada = make_entrant(cup, "Ada")
    forecast(ada, annulled, 0.6), forecast(ada, answered, 0.6)
    annul_question(annulled, host=host_of(cup), reason="A slip")
    resolve(skipped, 1)
    assert [(row["answered"], float(row["coverage"])) for row in gradebook(cup)] == [("1", 0.5)]


def test_a_claimed_entry_keeps_its_imported_address_and_any_member_can_be_found_by_theirs():
    cup, ada, ben = make_tournament(team_size=2), make_user(), make_user(email="ben@home.example")
    entry = Entrant.objects.create(
        tournament=cup, number=1, name="Ada", email="ada@school.example", claimable=True
    )
    claim_entry(entry, ada)
    assert gradebook(cup)[0]["email"] == "ada@school.example"
    join_team(cup, ben, renew_team_link(cup, ada).team_token)
    assert [(row["number"], row["email"]) for row in gradebook(cup)] == [
        ("1", "ada@school.example"),
        ("1", "ben@home.example"),
    ]
    [row] = client_for(host_of(cup)).get("/t/cup/host/entrants/?q=ben@home").context["rows"]
    assert row.contact == f"{ada.email}, ben@home.example"
