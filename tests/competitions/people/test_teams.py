from decimal import Decimal

import pytest

from competitions.formats.questions.forecasts.taking import Answer, submit_forecasts
from competitions.formats.submissions.submissions import submit
from competitions.models import Notice, Profile, Reasoning
from competitions.notifications.mail.readers import next_readers
from competitions.people.access import Access
from competitions.people.entrants import contact_of, disqualify_entrant
from competitions.people.entry import join_tournament, take_role
from competitions.people.invitations import create_invitation
from competitions.people.own_data import delete_own_data, own_data
from competitions.people.teams import join_team, leave_team, members_of, renew_team_link, team_path
from competitions.tables.source import ReadOptions
from competitions.tournaments.settings import update_tournament
from tests.competitions.formats.submissions.worlds import API, CSV, make_test_set, predictions, send, source
from tests.factories import (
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
from tests.pages import says

pytestmark = pytest.mark.django_db

JSON = {"content_type": "application/json"}


def token_of(team):
    return renew_team_link(team.tournament, team.user).team_token


def team_of_two(cup):
    team, ben = make_entrant(cup, "Ada"), make_user("Ben")
    return join_team(cup, ben, token_of(team)), ben


def test_a_team_is_one_entrant_with_one_quota_and_any_member_acts_for_it():
    cup = make_test_set(team_size=2, daily_submissions=2)
    ada, ben = (client_for(make_entrant(cup, name).user) for name in ("Ada", "Ben"))
    token = ada.post(API + "team/link/").json()["token"]
    assert ben.post(API + "team/join/", {"token": token}, **JSON).json()["members"] == ["Ada", "Ben"]
    sent = [client.post(API + "submissions/", predictions(1, 0, 1, 0), **CSV) for client in (ada, ben, ben)]
    assert [each.status_code for each in sent] == [201, 201, 409]
    assert ben.put(API + "submissions/1/final/").json()["final"]
    ben.patch(API + "me/", {"name": "Both"}, **JSON)
    work()
    [row] = ben.get(API + "leaderboard/").json()["results"]
    assert (row["forecaster"], row["members"], row["submissions"], cup.entrants.count()) == ("Both", 2, 2, 1)
    assert ben.get("/api/v1/tournaments/?mine=true").json()["count"] == 1
    with refused("team_full"):
        join_team(cup, make_user(), token)
    with refused("team_too_large"):
        update_tournament(cup, host=host_of(cup), team_size=1)


@pytest.mark.parametrize("format", ["questions", "test_set"])
def test_only_a_merge_brings_work_into_a_team_and_nobody_enters_again_after_seeing_its_work(format):
    cup = (make_tournament if format == "questions" else make_test_set)(team_size=3)
    question = make_question(cup) if format == "questions" else None
    (team, ben), rival = team_of_two(cup), make_entrant(cup)
    for entrant in team, rival:
        forecast(entrant, question, 0.5) if question else send(entrant, 1, 0, 1, 0)
    if question:
        with refused("has_forecasts"):
            join_team(cup, rival.user, token_of(team))
        with refused("in_a_team"):
            join_team(cup, ben, token_of(rival))
    with refused("not_in_a_team"):
        leave_team(cup, rival.user)
    ada = team.user
    leave_team(cup, ada)
    team.refresh_from_db()
    assert (members_of(team), team.team_token, Access(cup, ada).entrant) == ([ben], "", None)
    for again in (lambda: join_tournament(cup, ada), lambda: join_team(cup, ada, token_of(rival))):
        with refused("already_entered"):
            again()


def test_one_who_leaves_before_any_work_enters_alone_and_going_round_uses_up_no_places():
    cup = make_tournament(team_size=2)
    team, ben = team_of_two(cup)
    with refused("already_entered"):
        join_tournament(cup, ben)
    for leaver in ben, team.user, ben, ben:
        own = leave_team(cup, leaver)
        team.refresh_from_db()
        assert (own.number, own.status, own.user) == (2, "active", leaver)
        join_team(cup, leaver, token_of(team))
    assert (cup.last_entrant_number, team.name) == (2, "Team 1")


def test_a_team_clears_no_bot_label():
    cup = make_tournament(team_size=2)
    bot, other = (make_entrant(cup, is_bot=True) for _ in range(2))
    with refused("bot_label"):
        join_team(cup, bot.user, token_of(make_entrant(cup)))
    join_team(cup, bot.user, token_of(other))
    assert leave_team(cup, bot.user).is_bot


def test_what_a_member_sent_before_leaving_is_not_taken_for_the_team_afterwards():
    for cup in make_tournament("asked", team_size=2), make_test_set(team_size=2):
        team, ben = team_of_two(cup)
        leave_team(cup, ben)
        with refused("not_an_entrant"):
            if cup.format == "test_set":
                submit(cup, team, source(predictions(1, 0, 1, 0)), by=ben, options=ReadOptions())
            else:
                submit_forecasts(cup, team, [Answer.to(make_question(cup), [Decimal(1)])], author=ben)


def test_a_team_link_gets_nobody_past_the_hosts_or_the_deadline(set_clock):
    cup = make_tournament(team_size=4, closes_at=in_days(1))
    (team, ben), banned, host = team_of_two(cup), make_entrant(cup), host_of(cup)
    token = token_of(team)
    disqualify_entrant(banned, host=host, reason="Cheated")
    update_tournament(cup, host=host, entry="approval")
    for code, user in [
        ("is_host", host),
        *(("not_an_entrant", user) for user in (banned.user, make_user(), make_entrant(cup).user)),
    ]:
        with refused(code):
            join_team(cup, user, token)
    with refused("is_entrant"):
        take_role(create_invitation(cup, host=host, role="host"), ben)
    set_clock(cup.closes_at)
    for change in (lambda: leave_team(cup, ben), lambda: join_team(cup, make_user(), token)):
        with refused("teams_frozen"):
            change()


def test_a_member_who_deletes_their_data_takes_their_name_and_reasoning_and_leaves_the_team_its_entry():
    cup = make_tournament(team_size=2)
    (team, ben), question = team_of_two(cup), make_question(cup)
    for user in team.user, ben:
        body = {"question": question.key, "probability": 0.5, "reasoning": user.email}
        assert client_for(user).post(API + "forecasts/", body, **JSON).status_code == 201
    assert len(own_data(ben)["entries"][0]["forecasts"]) == 2
    delete_own_data(team.user)
    team.refresh_from_db()
    assert (team.user, team.name, team.forecasts.count()) == (ben, "Team 1", 2)
    assert [each.text for each in Reasoning.objects.all()] == [ben.email]


def test_a_new_administrator_leaves_a_team_and_it_plays_on():
    team, ben = team_of_two(make_tournament(team_size=2))
    ben.is_superuser = True
    ben.save()
    team.refresh_from_db()
    assert (team.status, members_of(team)) == ("active", [team.user])


def test_each_member_gets_notices_as_they_choose_and_hosts_see_each_address(settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"NOTICE_USERS": {}}
    cup = make_tournament(team_size=2)
    team, ben = team_of_two(cup)
    notice = Notice(tournament=cup)
    assert [each.user for each in next_readers(notice, 1)] == [team.user, ben]
    Profile.objects.filter(user=team.user).update(wants_notices=False)
    assert [each.user for each in next_readers(notice, 1)] == [ben]
    assert contact_of(team) == f"{team.user.email}, {ben.email}"


def test_an_entrant_is_warned_before_their_first_answer_and_is_then_not_offered_a_team():
    cup = make_tournament(team_size=2)
    question, ada, ben = make_question(cup), make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    link, client = team_path(renew_team_link(cup, ada.user)), client_for(ben.user)
    pages = "/t/cup/forecast/", "/t/cup/questions/1/", "/t/cup/forecast/upload/"
    assert all("team-first" in says(client.get(path)) for path in pages)
    assert "team-first" in says(client_for().get(pages[0])) and "terms" in says(client.get(link))
    forecast(ben, question, 0.6)
    assert not any("team-first" in says(client.get(path)) for path in pages)
    assert client.get(link).context["refusal"].code == "has_forecasts"
    join_team(cup, ada.user, token_of(ben))  # the way out that it names


def test_a_host_removes_a_member_even_after_the_deadline_and_the_team_keeps_its_work(set_clock):
    cup = make_test_set(team_size=2)
    (team, ben), host = team_of_two(cup), client_for(host_of(cup))
    send(team, 1, 0, 1, 0)
    set_clock(cup.closes_at)
    ada, mate = host.get(API + "entrants/1/members/").json()["results"]
    assert (ada["name"], mate["contact"]) == ("Ada", ben.email)
    answers = [
        host.post(API + "entrants/1/members/removal/", {"member": each["id"], "reason": "Ada left"}, **JSON)
        for each in (ada, ada, mate)
    ]
    assert [each.content and each.json()["code"] for each in answers] == [
        b"",
        "not_a_member",
        "not_in_a_team",
    ]
    removed = team.user
    team.refresh_from_db()
    assert (members_of(team), team.submissions.count(), Access(cup, removed).entrant) == ([ben], 1, None)
    delete_own_data(removed)
    assert cup.audit_log.get(action="remove member").reason == "a former member left"


def test_a_member_who_is_removed_from_a_team_with_no_work_enters_alone_unless_it_was_disqualified():
    for slug in "active", "disqualified":
        cup = make_tournament(slug, team_size=2)
        team, ben = team_of_two(cup)
        if slug == "disqualified":
            disqualify_entrant(team, host=host_of(cup), reason="Cheated")
        typed = {"member": ben.pk, "why": "The wrong team"}
        client_for(host_of(cup)).post(f"/t/{slug}/host/entrants/1/remove-member/", typed)
        assert (members_of(team), Access(cup, ben).can_forecast) == ([team.user], slug == "active")


def test_nobody_is_asked_to_make_an_account_for_a_full_team():
    cup = make_tournament(team_size=2)
    team, _ = team_of_two(cup)
    team.refresh_from_db()
    assert client_for().get(team_path(team)).context["refusal"].code == "team_full"
