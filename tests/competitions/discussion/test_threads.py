import pytest

from competitions.core import limits
from competitions.people.entrants import disqualify_entrant
from competitions.people.entry import join_tournament
from competitions.people.names import rename_entry
from competitions.people.own_data import delete_own_data, own_data
from competitions.people.teams import join_team, leave_team, renew_team_link
from competitions.tournaments.settings import delete_tournament
from competitions.views import discussion
from tests.competitions.api.calls import Caller, T
from tests.factories import (
    as_bot,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    refused,
    resolve,
)
from tests.pages import notices, says, soup_of

from .talking import api_path, heard, review, say

pytestmark = pytest.mark.django_db

CONSOLE = "/t/cup/host/comments/"


@pytest.fixture
def cup():
    return make_tournament(team_size=2)


@pytest.fixture
def people(cup):
    return host_of(cup), make_entrant(cup, "Ada").user, make_entrant(cup, "Ben").user


def change(user, comment, **body):
    return Caller(user).send("PATCH", f"{T}comments/{comment.key}/", body)


def test_an_edit_carries_no_unapproved_words_to_others(cup, people):
    (host, ada, ben), _ = people, make_question(cup)
    comment = say(cup, ada, "Good luck")
    assert change(ada, comment, review="approved", version=1).status_code == 403
    assert change(host, comment, pinned=True, version=1).json()["audience"] == "everyone"
    say(cup, host, "Thanks", to=comment)
    assert [change(user, comment, text="Mine").status_code for user in (ben, host)] == [403, 409]
    edited = change(ada, comment, text="I said 70%").json()
    assert (edited["audience"], edited["pinned"]) == ("approval", False) and heard(cup, ben) == ["Thanks"]
    assert "orphan" in says(client_for(ben).get("/t/cup/discussion/"))

    assert change(host, comment, review="approved").json()["code"] == "required"
    assert change(host, comment, review="approved", version=1).json()["code"] == "edited"
    other = say(cup, ada, "Harmless")
    stale = {"act": "approve all", "comment": [f"{comment.key}.1", f"{other.key}.1"]}
    assert "1 of 2" in notices(client_for(host).post(CONSOLE, stale, follow=True), "status")
    assert heard(cup, ben) == ["Thanks", "Harmless"]
    review(comment, "hidden")
    assert change(ada, comment, text="Again").json()["code"] == "hidden"


def test_hosts_find_what_awaits_them_and_answer_with_a_clarification(cup, people):
    (host, ada, ben), question = people, make_question(cup)
    asked, talk = say(question, ada, "Which time zone?"), say(cup, ben, "Hello")
    console = client_for(host)
    assert "2 comments" in says(console.get("/t/cup/host/"))["to-comments"]
    assert Caller(host).listed(T + "moderation/waiting/", "id") == [asked.key, talk.key]
    too_long = {"act": "clarify", "comment": asked.key, "clarification": "x" * 20_001}
    assert "x" * 20_001 in console.post(CONSOLE, too_long, follow=True).text
    console.post(CONSOLE, too_long | {"clarification": "UTC."})
    assert "UTC." in says(client_for(ben).get("/t/cup/questions/1/"))["clarification"]
    assert heard(question, ben) == [] and "clarified" in says(client_for(ada).get("/t/cup/questions/1/"))
    resolve(question, 1)  # so Ben's needs no approval
    assert "none-waiting" in says(console.get(CONSOLE))
    assert "to-comments" not in says(console.get("/t/cup/host/"))
    assert {"clarify question", "answer comment"} <= set(cup.audit_log.values_list("action", flat=True))


def test_a_lock_and_a_mute_stop_writing_but_not_deleting(cup, people):
    (host, ada, ben), question = people, make_question(cup)
    api, comment = Caller(host), say(cup, ada, "Hello")
    for thread, locked in ("1", [question]), ("tournament", [cup]), ("all", [cup, question]):
        assert api.ok("PATCH", T + "moderation/", {"lock": thread})["locked"] == [thread]
        for each in cup, question:
            status = Caller(ben).send("POST", api_path(each), {"text": "Hi"}).status_code
            assert status == (409 if each in locked else 201)
        say(locked[0], host, "Hosts still can")
        api.ok("PATCH", T + "moderation/", {"unlock": thread})
    assert api.refused("PATCH", T + "moderation/", {"lock": "2"})[1] == "unknown_thread"

    assert api.ok("PATCH", T + "moderation/", {"mute": 1})["muted"] == [1]
    join_tournament(cup, bot := as_bot(ada, "Owl"))
    for user in ada, bot:
        with refused("muted"):
            say(cup, user, "Still here")
    assert change(ada, comment, text="Rude").json()["code"] == "muted"
    Caller(ada).ok("DELETE", f"{T}comments/{comment.key}/")
    assert "Hello" not in heard(cup, host)
    api.ok("PATCH", T + "moderation/", {"unmute": 1})
    say(cup, bot, "Hoot")
    assert "Muted an entrant" in client_for(host).get("/t/cup/host/audit/").text


def test_size_and_rate_are_limited_and_a_refused_form_keeps_its_words(cup, people, set_clock):
    ada, long = Caller(people[1]), "x" * (limits.COMMENT_LENGTH + 1)
    assert [ada.refused("POST", api_path(cup), {"text": each})[0] for each in (" ", long)] == [400, 400]
    page = client_for(people[1]).post("/t/cup/discussion/", {"text": long}, follow=True)
    assert notices(page, "alert") and long in soup_of(page).textarea.text
    set_clock(in_days(0))
    for _ in range(limits.COMMENTS_A_MINUTE):
        say(cup, people[1], "Again")
    response = ada.send("POST", api_path(cup), {"text": "Again"})
    assert (response.status_code, response["Retry-After"]) == (429, "60")
    set_clock(in_days(0.001))
    comment = say(cup, people[1], "Later")
    ada.ok("DELETE", f"{T}comments/{comment.key}/")
    stale = client_for(people[2]).post(f"/t/cup/discussion/{comment.key}/", {"text": "Too late"})
    assert stale.status_code == 404 and "Too late" in soup_of(stale).textarea.text


def test_reasoning_and_comments_are_one_conversation_on_pages_of_any_size(cup, people, monkeypatch):
    (host, ada, ben), question = people, make_question(cup)
    entries = list(cup.entrants.order_by("number"))
    first = say(question, ada, "one")
    forecast(entries[0], question, 0.7, reasoning="two")
    third = say(question, ben, "three")
    forecast(entries[1], question, 0.2, reasoning="four")
    resolve(question, 1)
    reply = say(question, ben, "one-a", to=first)
    assert say(question, ada, "one-b", to=reply).parent == first
    change(host, say(question, host, "pinned"), pinned=True, version=1)
    last = say(question, ada, "five")
    order = ["pinned", "one", "one-a", "one-b", "two", "three", "four", "five"]

    def shown(**query):
        page = soup_of(client_for().get("/t/cup/questions/1/", query))
        return [each.select("p:not([class])")[-1].text for each in page.select("article.reasoning")]

    for size in 3, 1:
        monkeypatch.setattr(discussion, "POSTS_A_PAGE", size)
        assert [text for page in range(-(-8 // size)) for text in shown(page=page + 1)] == order
    for comment in reply, third, last:
        assert shown(comment=comment.key) == [comment.text]
    assert "Ada" in says(client_for().get("/t/cup/questions/1/?page=3"))["follows"]


def test_a_comment_bears_its_entrys_name_and_follows_its_writer_into_a_team_and_out(cup, people):
    _, ada, ben = people
    rename_entry(cup.entrants.get(user=ada), "Fox")
    comment = say(cup, ben, "Anyone for a team?")
    join_team(cup, ben, renew_team_link(cup, ada).team_token)
    say(cup, ada, "Found one")
    assert Caller().listed(api_path(cup), "name") == ["Fox", "Fox"]
    assert "Ada" not in client_for().get("/t/cup/discussion/").text
    assert [change(user, comment, text="Full").status_code for user in (ada, ben)] == [403, 200]
    own = leave_team(cup, ben)
    assert Caller().listed(api_path(cup), "name") == [own.name, "Fox"]
    assert [change(user, comment, text="Alone").status_code for user in (ada, ben)] == [403, 200]


def test_an_excluded_entrants_comment_is_not_said_to_have_readers(cup, people):
    host, ada, ben = people
    say(cup, ada, "Spam")
    disqualify_entrant(cup.entrants.get(user=ada), host=host, reason="Spam")
    assert heard(cup, ben) == []
    assert [Caller(user).listed(api_path(cup), "audience") for user in (host, ada)] == [["hidden"]] * 2


@pytest.mark.parametrize("deletes_account", [True, False])
def test_erasure_takes_the_words_and_keeps_the_replies(cup, people, settings, deletes_account):
    settings.BRIERPATCH = settings.BRIERPATCH | {"DELETE_ACCOUNTS": deletes_account}
    host, ada, ben = people
    join_tournament(cup, bot := as_bot(ada, "Owl"))
    comment = say(cup, ada, "Mine")
    say(cup, bot, "My bot's")
    say(cup, ben, "A reply", to=comment)
    assert [each["text"] for each in own_data(ada)["discussion"]] == ["Mine", "My bot's"]
    delete_own_data(ada)
    assert set(cup.comments.values_list("text", flat=True)) == {"", "A reply"}
    assert heard(cup, host) == ["A reply"] and "orphan" in says(client_for().get("/t/cup/discussion/"))
    delete_tournament(cup, host=host)
