import re

import pytest
from django.db import transaction

from competitions.formats.questions.resolutions import annul_question, unresolve_question
from competitions.people.entry import enter_as_host
from scoring.kinds import Binary
from tests.factories import (
    CHOICE,
    NUMERIC,
    SPREAD,
    client_for,
    forecast,
    make_entrant,
    make_tournament,
    resolve,
    work,
)
from tests.pages import form_values, notices, says, soup_of

from .rounds import LIVE, PRESENT, STEP, Round

pytestmark = pytest.mark.django_db


def closed(*answers, shape=None, **settings):
    round = Round(shape or Binary(), phones=len(answers), **settings)
    round.press()
    round.answer(*answers)
    assert "room" not in says(round.screen())
    round.press()
    return round


def shows_the_room(round):
    pages = round.screen().text, round.phones[0].get(LIVE).text, client_for().get(STEP).json()["html"]
    [everywhere] = {f'data-says="{code}"' in page for page in pages for code in ("room", "room-said")}
    return everywhere


@pytest.mark.parametrize(
    ("shape", "answers", "outcome", "room_said", "bars", "you_said"),
    [
        (Binary(), [10, 75, 75, 84, 100], "yes", "75%", ["1", "3", "1"], "10%"),
        (NUMERIC, [-50, 3.5, 3.5, 19, 140], "12", "3.5", ["1", "3", "1"], "-50"),
        (
            CHOICE,
            ["0 100 0"] + ["75 0 25"] * 4,
            "Blue",
            "Red 60% Green 20% · Blue 20%",
            ["60%", "20%", "20%"],
            "Green 100%",
        ),
        (
            SPREAD,
            ["34 50 66"] * 5,
            "55",
            "50 mm likely 34 to 66 mm",
            ["12%", "25%", "25%", "25%", "12%"],
            "50 mm likely 34 to 66 mm",
        ),
    ],
)
def test_each_kind_is_pictured_at_the_close_without_any_worker(
    shape, answers, outcome, room_said, bars, you_said
):
    round = closed(*answers, shape=shape)
    assert says(round.screen())["room-said"] == f"The room said {room_said}"
    assert [each.text for each in soup_of(round.screen()).select(".figure, .options b")] == bars
    assert soup_of(round.press(outcome=outcome)).select_one(".happened")
    phone = says(round.phones[0].get(LIVE))
    assert phone["you-said"] == f"You said {you_said}" and outcome in phone["it-was"].replace("Yes", "yes")


@pytest.mark.parametrize(("answers", "crowd"), [(4, "closed"), (5, "resolved")])
def test_a_small_room_or_a_hidden_crowd_waits_for_the_outcome(answers, crowd):
    round = closed(*[70] * answers, crowd=crowd)
    assert not shows_the_room(round)
    round.press(outcome="yes")
    assert shows_the_room(round)


def test_neither_a_host_nor_someone_removed_makes_up_the_five_and_an_annulment_shows_no_fewer():
    round = Round(phones=5)
    round.press()
    round.answer(*[70] * 5)
    round.questions[0].refresh_from_db()
    forecast(enter_as_host(round.tournament, round.host), round.questions[0], 0.1)
    assert says(round.screen())["answers"].startswith("5 of 5")
    round.press()
    assert shows_the_room(round)
    round.press(remove=round.phones[4].entrant.number)
    assert not shows_the_room(round)
    annul_question(round.questions[0], host=round.host, reason="Unclear")
    assert not shows_the_room(round) and "Annulled" in says(round.screen())["it-was"]


def test_a_question_that_never_had_a_close_is_pictured_after_its_outcome_is_undone():
    round = Round(phones=5)
    round.press()
    round.answer(*[70] * 5)
    resolve(round.questions[0], "yes")
    unresolve_question(round.questions[0], host=round.host)
    assert round.at == "closed-1" and shows_the_room(round)


def test_no_screen_depends_on_a_private_questions_answers_or_outcome():
    round = Round(Binary(), phones=6, private=True, crowd="always")
    round.press()

    def screens(secret):
        with transaction.atomic():
            seen = []
            round.answer(50, *[90] * 5 * secret)
            for step in range(4):
                if secret and step == 1:
                    resolve(round.questions[0], "yes")
                    work()
                pages = round.screen().text + round.phones[0].get(LIVE).text + client_for().get(STEP).text
                seen.append(re.sub(r'"\w{64}"', "", pages))
                if step < 3:
                    round.press()
            transaction.set_rollback(True)
        return seen

    assert screens(True) == screens(False)
    round.press()
    assert "private" in says(round.press(outcome="yes")) and not round.questions[0].resolutions.exists()


def test_a_members_only_round_is_sent_only_to_its_members():
    round = Round(walk_ins=False)
    member = client_for(make_entrant(round.tournament).user)
    round.tournament.visibility = "members"
    round.tournament.save(update_fields=["visibility"])
    round.press()
    news = member.get(STEP).json()
    assert "Question 1" in news["html"] and client_for().get(STEP).status_code == 404
    round.press()
    assert client_for().get(STEP, {"seen": news["version"]}).status_code == 404


def test_another_rounds_version_does_not_show_that_a_members_only_one_exists():
    make_tournament("open")
    make_tournament("cup", visibility="members")
    version = client_for().get("/t/open/live/step/").json()["version"]
    assert client_for().get(STEP, {"seen": version}).status_code == 404


def test_the_big_screens_poll_takes_no_message_that_is_meant_for_the_console():
    round = Round(Binary(), private=True)
    round.press()
    round.press()
    path = "/t/cup/host/questions/1/resolve/"
    resolved = round.presenter.post(path, form_values(round.presenter.get(path)) | {"outcome": "yes"})
    assert "Question 1" not in notices(round.presenter.get(PRESENT, headers={"HX-Request": "true"}), "status")
    assert "Question 1" in notices(round.presenter.get(resolved.url), "status")
