import pytest

from competitions.formats.questions.crowd.reading import OWNERS
from competitions.formats.questions.main_entries import choose_main_entry
from competitions.formats.questions.writing import reopen_questions
from competitions.formats.submissions.submissions import choose_final
from competitions.models import Bot, CrowdPoint
from competitions.people.entrants import disqualify_entrant, label_bot
from competitions.people.entry import join_tournament, take_role
from competitions.people.invitations import create_invitation
from competitions.people.own_data import delete_own_data, own_data
from competitions.people.teams import join_team, renew_team_link
from competitions.publishing.corrections import changes_since
from competitions.tournaments.closes import note_every_close
from tests import publishing
from tests.competitions.api.calls import Caller, T
from tests.competitions.formats.submissions.worlds import final_of, make_test_set, open_board, send
from tests.factories import (
    as_bot,
    board_rows,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    move_crowds,
    played_tournament,
    refused,
    resolve,
    resolve_all,
)
from tests.pages import says, soup_of, submit

pytestmark = pytest.mark.django_db

PAGE = "/account/bots/"


def enter_bot(entrant, name, questions=(), chance=0.99):
    bot = join_tournament(entrant.tournament, as_bot(entrant.user, name))
    for question in questions:
        forecast(bot, question, chance)
    return bot


def ranked(tournament, *board):
    return [name for name, rank, _ in board_rows(tournament, *board) if rank]


def test_each_bot_has_a_token_an_entry_and_forecasts_of_its_own():
    cup, owner = make_tournament(), make_user("Ada")
    make_question(cup, key="rain")
    for name, chance in ("One", 0.1), ("Two", 0.2):
        token = soup_of(submit(client_for(owner), PAGE, {"name": name})).select_one(".success input")["value"]
        bot = Caller(token=token)
        joined = bot.ok("POST", f"{T}join/", {}) | {"name": name, "is_bot": True}
        assert joined == bot.get(T)["entrant"] | {"linked_in_series": None}
        bot.ok("POST", f"{T}forecasts/", {"question": "rain", "probability": chance})
        assert bot.listed(f"{T}forecasts/", "probability") == [chance] and bot.get("me/")["bot"] == name
        assert bot.refused("POST", f"{T}join/", {}) == (409, "already_entered")
    assert Caller(owner).refused("GET", f"{T}forecasts/") == (403, "not_an_entrant")
    assert own_data(owner)["bots"] == ["One", "Two"]
    with refused("is_entrant"):
        take_role(create_invitation(cup, host=host_of(cup), role="host"), owner)


def test_a_bots_token_has_none_of_its_owners_rights():
    owner = make_user(is_superuser=True)
    make_tournament(host=owner)
    make_tournament("hidden", host=owner, visibility="members")
    bot = Caller(as_bot(owner, "Bot"))
    assert bot.listed("tournaments/", "slug") == ["cup"] and not bot.get(T)["is_host"]
    assert (
        bot.refused("GET", "tournaments/hidden/")[0]
        == bot.refused("GET", f"{T}leaderboard/?board=private")[0]
        == 404
    )
    assert bot.refused("PATCH", "me/", {"name": "Taken"}) == (403, "bot_token")
    assert bot.refused("POST", f"{T}join/", {}) == (403, "is_host")


@pytest.mark.parametrize(
    "mechanism, missed, all_ranked",
    [("standard", "neutral", True), ("standard", "field", False), ("womac", "neutral", False)],
)
def test_a_spare_entry_is_ranked_only_where_it_moves_nobody(mechanism, missed, all_ranked):
    def scores(slug, bots):
        cup, questions, (ada, *_) = played_tournament(
            slug, mechanism=mechanism, options={"missed": missed}, bots_can_win=True
        )
        forecast(make_entrant(cup, "Absent"), questions[0], 0.5)
        for name in bots:
            enter_bot(ada, name, questions)
        resolve_all(questions)
        return cup, {name: score for name, _, score in board_rows(cup, "public", mechanism)}

    (_, alone), (cup, beside_bots) = scores("alone", []), scores("cup", ["One", "Two"])
    assert alone.items() < beside_bots.items()
    assert ({"One", "Two"} <= set(ranked(cup))) == all_ranked and "Ada" in ranked(cup)
    assert ("another entry" in client_for().get("/t/cup/leaderboard/").text) != all_ranked


def test_where_bots_cannot_win_their_owner_is_ranked_whoever_came_first():
    cup, owner = make_tournament(mechanism="standard"), make_user("Ada")
    question = make_question(cup)
    for entering in as_bot(owner, "Bot"), owner:
        forecast(join_tournament(cup, entering), question, 0.9)
    resolve(question, 1)
    assert ranked(cup) == ["Ada"]
    with refused("named_bot"):
        label_bot(cup.entrants.get(name="Bot"), False, host=host_of(cup), reason="Asked")


def test_an_owner_chooses_the_ranked_entry_until_a_question_ends_in_public():
    cup, questions, (ada, *_) = played_tournament(bots_can_win=True)
    bot, owner = enter_bot(ada, "Bot", questions), client_for(ada.user)
    resolve(questions[3], 1)  # a private one, which must not show
    assert "spare" in says(owner.get(PAGE))
    owner.post(f"{PAGE}rank/", {"entry": f"cup/{bot.number}"})
    client_for(make_user()).post(f"{PAGE}rank/", {"entry": f"cup/{ada.number}"})
    assert "Bot" in ranked(cup, "private") and "Ada" not in ranked(cup, "private")
    resolve_all(questions[:3])
    with refused("choice_closed"):
        choose_main_entry(ada)
    seal = publishing.publish(cup).seal
    delete_own_data(ada.user)
    assert not Bot.objects.exists() and changes_since(seal) == []


def test_reopening_a_question_does_not_reopen_the_choice_of_the_ranked_entry(set_clock):
    cup = make_tournament(bots_can_win=True)
    question = make_question(cup, closes_at=in_days(1))
    bot = enter_bot(make_entrant(cup), "Bot")
    set_clock(in_days(2))
    reopen_questions(cup, [question.key], host=host_of(cup), closes_at=in_days(1))
    with refused("choice_closed"):
        choose_main_entry(bot)


def test_an_invited_owner_brings_a_bot_which_takes_the_place_of_their_unused_entry():
    cup, owner = make_tournament(visibility="members", bots_can_win=True), make_user()
    with refused("invitation_needed"):
        join_tournament(cup, as_bot(owner, "Bot"))
    own = join_tournament(cup, owner, invitation=create_invitation(cup, host=host_of(cup)))
    bot = Caller(as_bot(owner, "Bot")).ok("POST", f"{T}join/", {})
    assert (bot["status"], bot["spare_of"]) == ("active", own.number)
    assert "spare" not in says(client_for(owner).get("/t/cup/forecast/"))
    forecast(cup.entrants.get(name="Bot"), make_question(cup), 0.5)
    assert dict(cup.entrants.values_list("name", "spare_of")) == {"Bot": None, own.name: bot["number"]}
    assert "spare" in says(client_for(owner).get("/t/cup/forecast/"))
    disqualify_entrant(own, host=host_of(cup), reason="Cheating")
    with refused("excluded"):
        enter_bot(own, "Another")


def test_bots_and_teams_do_not_mix():
    cup = make_tournament(team_size=3)
    ada, ben, cy = (make_entrant(cup, name) for name in ("Ada", "Ben", "Cy"))
    token = renew_team_link(cup, ada.user).team_token
    join_team(cup, ben.user, token)
    for member in ada, ben:
        with refused("in_a_team"):
            join_tournament(cup, as_bot(member.user, "Bot"))
    enter_bot(cy, "Bot")
    with refused("has_bots"):
        join_team(cup, cy.user, token)


def test_the_live_crowd_counts_an_owner_once():
    cup = make_tournament(mechanism="standard", crowd="always")
    question, ada = make_question(cup), make_entrant(cup, "Ada")
    for number in range(OWNERS):
        enter_bot(ada, f"Bot {number}", [question])
        forecast(make_entrant(cup), question, 0.2)
    move_crowds()
    assert [(point.owners, point.rows) for point in CrowdPoint.objects.all()] == [(OWNERS + 1, [200_000])]


def test_in_a_test_set_an_owners_entries_share_a_quota_and_a_final():
    cup = make_test_set(bots_can_win=True, daily_submissions=3)
    ada, ben = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    send(ada, 0.6, 0.4, 0.6, 0.4)
    bot = enter_bot(ada, "Bot")
    send(bot, 0.9, 0.1, 0.9, 0.1)
    send(bot, 0.5, 0.5, 0.5, 0.5)
    send(ben, 0.7, 0.3, 0.7, 0.3)
    with refused("quota_reached"):
        send(ada, 1, 0, 1, 0)
    assert (final_of(ada), final_of(bot).number) == (None, 1)
    choose_final(cup, ada, 1, by=ada.user)
    assert (final_of(ada).number, final_of(bot)) == (1, None) and ranked(cup) == ["Bot", "Ben"]
    type(cup).objects.update(closes_at=in_days(0))
    open_board(cup)
    assert [name for name, *_ in board_rows(cup, "private")] == ["Ben", "Ada"]
    assert publishing.publish(cup).places[0][1] == ben.number


def test_a_bot_that_cannot_win_never_takes_its_owners_final_unasked():
    ada = make_entrant(make_test_set(), "Ada")
    send(ada, 0.6, 0.4, 0.6, 0.4)
    send(enter_bot(ada, "Bot"), 1, 0, 1, 0)
    assert final_of(ada).number == 1
    choose_final(ada.tournament, ada.tournament.entrants.get(name="Bot"), 1, by=ada.user)
    assert final_of(ada).number == 1


def test_a_removed_bot_gives_up_the_final_and_a_correction_moves_no_final():
    cup = make_test_set(bots_can_win=True)
    ada = make_entrant(cup, "Ada")
    one, two = enter_bot(ada, "One"), enter_bot(ada, "Two")
    for entrant, chance in (ada, 0.6), (one, 0.7), (two, 0.9):
        send(entrant, chance, 0, chance, 0)
    disqualify_entrant(two, host=host_of(cup), reason="It read the answers")
    assert final_of(one)
    type(cup).objects.update(closes_at=in_days(0))
    note_every_close()
    publishing.publish(cup)
    bot = Caller(as_bot(ada.user, "One"))
    receipt = bot.get(f"{T}seals/1/receipt/")
    publishing.reopen(cup)
    disqualify_entrant(one, host=host_of(cup), reason="So did this one")
    assert bot.get(f"{T}seals/1/receipt/") == receipt and final_of(ada) is None


def test_an_owner_alone_finds_a_bots_open_forecasts_and_private_comments():
    cup, questions, (ada, ben, *_) = played_tournament()
    bot = enter_bot(ada, "Owl", [questions[1], questions[3]], 0.37)
    for text in "Oldest", "Older", "Old", "Hush":
        bot.private_comments.create(question=questions[1], text=text)
    resolve(questions[3], 1, known_at=bot.joined_at)
    owner = client_for(ada.user)
    links = [each["href"] for each in soup_of(owner.get(PAGE)).select("main a") if "Owl" in each.text]
    assert len(links) == 1
    shown = says(owner.get(links[0]))
    assert (
        "37%" in shown["question-2"] and "Hush" in shown["question-2"] and "Oldest" not in shown["question-2"]
    )
    assert "37%" not in shown["question-1"] and "late" not in shown["question-4"]
    resolve(questions[1], 1, known_at=bot.joined_at)
    assert "Too late" in says(owner.get(links[0]))["question-2"]
    assert [client_for(each).get(links[0]).status_code for each in (ben.user, host_of(cup))] == [403, 403]
