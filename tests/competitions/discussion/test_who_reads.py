import pytest

from competitions.formats.questions.writing import reopen_questions, update_question
from competitions.people.entrants import approve_entrant, remove_entrant
from competitions.tournaments.settings import update_tournament
from tests import publishing
from tests.competitions.api.calls import Caller, T
from tests.competitions.formats.submissions.worlds import make_test_set
from tests.factories import (
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_observer,
    make_question,
    make_tournament,
    make_user,
    refused,
    resolve,
)
from tests.pages import says

from .talking import api_path, heard, review, say

pytestmark = pytest.mark.django_db


def cup_with(crowd="resolved", **settings):
    cup = make_tournament(mechanism="standard", crowd=crowd, **settings)
    return cup, host_of(cup), make_entrant(cup, "Ada"), make_entrant(cup, "Ben")


@pytest.mark.parametrize(("rule", "shown_when_closed"), [("resolved", False), ("closed", True)])
def test_a_comment_is_for_the_hosts_until_the_crowd_is_shown_and_its_writer_is_told(
    rule, shown_when_closed, set_clock
):
    cup, host, ada, ben = cup_with(rule)
    question, observer = make_question(cup, closes_at=in_days(1)), make_observer(cup)
    told = says(client_for(ada.user).get("/t/cup/questions/1/"))["reaches-hosts"]
    assert ("closes" if shown_when_closed else "resolves") in told
    assert Caller(ada.user).get(api_path(question))["audience"] == "hosts"
    assert Caller(ada.user).ok("POST", api_path(question), {"text": "70%"})["audience"] == "hosts"
    asked = cup.comments.get()
    say(question, host, "A hint for one", to=asked)
    assert heard(question, host) == ["70%", "A hint for one"] and heard(question, ada.user) == ["70%"]
    assert heard(question, ben.user) == heard(question) == heard(question, observer) == []
    assert client_for(ben.user).get(f"/t/cup/discussion/{asked.key}/").status_code == 404
    assert "threads" not in says(client_for(ben.user).get("/t/cup/discussion/"))
    with refused("unknown_comment"):
        say(question, ben.user, "Found it", to=asked)
    set_clock(in_days(2))
    assert bool(heard(question, ben.user)) == shown_when_closed
    resolve(question, 1)
    assert heard(question) == ["70%", "A hint for one"]
    assert "2 comments" in says(client_for().get("/t/cup/discussion/"))["threads"]


def test_other_threads_need_approval_whenever_an_open_question_hides_its_crowd():
    cup, host, ada, ben = cup_with()
    first = make_question(cup)
    say(first, ada.user, "On the first")
    talk = say(cup, ada.user, "Talk")
    say(cup, host, "Welcome")
    assert heard(cup, ben.user) == ["Welcome"] and heard(cup, ada.user) == ["Talk", "Welcome"]
    resolve(first, 1)
    make_question(cup, draft=True)
    assert heard(cup) == ["Talk", "Welcome"] and heard(first) == ["On the first"]
    make_question(cup)
    assert heard(cup) == ["Welcome"] and heard(first) == []
    review(talk, "approved")
    assert heard(cup) == ["Talk", "Welcome"]


def test_under_the_answered_rule_each_reader_is_judged_by_their_own_answers(set_clock):
    cup, _, ada, ben = cup_with("answered", closes_at=in_days(1))
    one, other = make_question(cup), make_question(cup)
    review(say(one, ada.user, "Before answering"), "approved")
    forecast(ada, one, 0.7)
    review(say(one, ada.user, "Approved"), "approved")
    say(one, ada.user, "Maybe about the other")
    assert heard(one, ben.user) == []
    forecast(ben, one, 0.5)
    assert heard(one, ben.user) == ["Approved"]
    forecast(ben, other, 0.5)
    assert heard(one, ben.user) == ["Approved", "Maybe about the other"] and heard(one) == []
    set_clock(in_days(2))
    assert len(heard(one)) == 3


@pytest.mark.parametrize(
    ("rule", "private", "opens"),
    [("answered", False, True), ("answered", True, False), ("closed", False, False)],
)
def test_a_hidden_thread_says_whether_an_answer_opens_it(rule, private, opens):
    cup, _, ada, _ = cup_with(rule, closes_at=in_days(1))
    make_question(cup, private=private)
    told = says(client_for(ada.user).get("/t/cup/questions/1/"))["no-comments"]
    assert ("you have answered" in told) == opens


def test_a_private_question_keeps_its_thread_and_its_resolution_secret_until_publication(set_clock):
    cup, _, ada, ben = cup_with("always")
    private = make_question(cup, private=True, closes_at=in_days(1))
    forecast(ada, private, 0.7)
    review(say(private, ada.user, "70%"), "approved")
    say(cup, ada.user, "Talk")
    resolve(private, 1)
    assert heard(cup, ben.user) == []  # it still looks open
    set_clock(in_days(2))
    assert heard(cup, ben.user) == ["Talk"] and heard(private, ben.user) == []
    publishing.publish(cup)
    assert heard(private) == ["70%"]


def test_no_change_of_rule_or_flag_shows_a_comment_early_or_hides_what_was_read():
    cup, host, ada, ben = cup_with()
    question = make_question(cup, private=True)
    say(question, ada.user, "In confidence")
    update_question(question, host=host, private=False)
    update_tournament(cup, host=host, crowd="always")
    say(question, ada.user, "In public")
    assert heard(question, ben.user) == ["In public"]
    with refused("comments_shown"):
        update_question(question, host=host, private=True)
    with refused("comments_shown"):
        update_tournament(cup, host=host, crowd="resolved")


def test_a_question_reopens_only_once_a_host_has_read_what_entrants_could(set_clock):
    cup, host, ada, ben = cup_with()
    question = make_question(cup, closes_at=in_days(1))
    say(question, ada.user, "Never shown, so no obstacle")
    set_clock(in_days(2))
    talk = say(cup, ada.user, "That was fun")
    assert heard(cup, ben.user) == ["That was fun"]
    with refused("unread_comments"):
        reopen_questions(cup, [question.key], host=host, closes_at=in_days(1))
    assert Caller(host).listed(T + "moderation/waiting/?unread=true", "id")[-1] == talk.key
    review(talk, "read")
    reopen_questions(cup, [question.key], host=host, closes_at=in_days(1))
    assert heard(cup, ben.user) == heard(question, ben.user) == []


def test_a_test_sets_thread_is_open():
    test_set = make_test_set()
    say(test_set, make_entrant(test_set).user, "Try trees")
    assert heard(test_set) == ["Try trees"]


def test_only_active_entrants_and_hosts_write_and_a_removed_entrants_comments_go():
    cup, host, ada, _ = cup_with()
    say(cup, ada.user, "Spam")
    remove_entrant(ada, host=host, reason="Spam")
    update_tournament(cup, host=host, entry="approval")
    for user in ada.user, make_entrant(cup, "Pending").user, make_observer(cup), make_user():
        assert Caller(user).refused("POST", api_path(cup), {"text": "Hi"})[0] == 403
        assert Caller(user).get(api_path(cup))["audience"] is None
    assert heard(cup) == [] and heard(cup, host) == ["Spam"]
    approve_entrant(ada, host=host)
    assert heard(cup) == ["Spam"]
    with refused("not_opened"):
        say(make_question(cup, draft=True), host, "A note")
