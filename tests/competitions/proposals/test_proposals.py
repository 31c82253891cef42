"""The rules of proposing and deciding, and what other features do with a proposal."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.apps import apps
from django.db import connection

from competitions.core import limits
from competitions.core.errors import Conflict
from competitions.formats.questions.files.questions import read_questions
from competitions.formats.questions.writing import delete_question, update_question
from competitions.models import Proposal, Tournament
from competitions.people.entrants import disqualify_entrant
from competitions.people.names import rename_entry
from competitions.people.own_data import delete_own_data, own_data
from competitions.people.teams import join_team, leave_team, renew_team_link
from competitions.proposals.deciding import accept_proposal, decline_proposal
from competitions.proposals.proposing import withdraw_proposal
from competitions.tables.source import Source
from competitions.tournaments.copies import copy_tournament
from competitions.tournaments.settings import delete_tournament, update_tournament
from scoring.kinds import Choice
from tests import publishing
from tests.competitions.api.calls import Caller, T
from tests.factories import (
    CHOICE,
    NUMERIC,
    as_bot,
    body_of,
    client_for,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    play,
    refused,
    resolve_all,
)
from tests.pages import faults, form_values, says, submit, text_of

from .ideas import propose

PAGE, REVIEW = "/t/cup/proposals/", "/t/cup/host/questions/proposals/"


def test_proposals_are_off_until_a_host_or_the_organisations_preset_allows_them(db):
    cup = make_tournament()
    ada, host = make_entrant(cup), client_for(cup.hosts.get().user)
    with refused("no_proposals"):
        propose(ada)
    assert PAGE not in client_for(ada.user).get("/t/cup/").text
    assert "cannot-propose" in says(client_for(ada.user).get(PAGE))
    submit(host, "/t/cup/host/settings/", {"allow_proposals": "on"})
    assert PAGE in client_for(ada.user).get("/t/cup/").text and propose(ada).number == 1
    presets = "class", "organisation", "kaggle"
    ticked = [each for each in presets if "allow_proposals" in form_values(host.get(f"/new/?preset={each}"))]
    assert ticked == ["organisation"]
    with refused("bad_option"):
        make_tournament("set", format="test_set", closes_at=in_days(1), allow_proposals=True)


def test_the_api_proposes_edits_accepts_declines_and_withdraws(cup, host, ada):
    entrant, hosts, rival = Caller(ada.user), Caller(host), Caller(make_entrant(cup).user)
    for title in "How many?", "Vague", "Oops":
        entrant.ok("POST", f"{T}proposals/", {"title": title, "lower": 0, "upper": 10, "topic": "Sales"})
    question = hosts.ok("POST", f"{T}proposals/1/acceptance/", {"upper": 20, "key": "many", "private": True})
    expected = {"title": "How many?", "kind": "numeric", "upper": 20, "topic": "Sales", "private": True}
    assert question.items() >= (expected | {"proposed_by": "Ada", "status": "open"}).items()
    assert hosts.refused("POST", f"{T}proposals/2/declining/", {"reason": " "})[0] == 400
    hosts.ok("POST", f"{T}proposals/2/declining/", {"reason": "Say when"})
    assert rival.refused("POST", f"{T}proposals/3/withdrawal/")[0] == 404
    assert hosts.listed(f"{T}proposals/?status=waiting", "number") == [3]
    entrant.ok("POST", f"{T}proposals/3/withdrawal/")
    own = entrant.get(f"{T}proposals/")["results"]
    assert [(each["status"], each["reason"], each["question"], each["upper"]) for each in own] == [
        ("withdrawn", "", None, 10),
        ("declined", "Say when", None, 10),
        ("accepted", "", 1, 10),
    ]
    assert rival.listed(f"{T}proposals/", "number") == []
    assert rival.listed(f"{T}questions/", "proposed_by") == ["Ada"]
    for number in 1, 2, 3:
        path = f"{T}proposals/{number}/"
        assert hosts.refused("POST", f"{path}acceptance/", {}) == (409, "not_waiting")
        assert hosts.refused("POST", f"{path}declining/", {"reason": "No"}) == (409, "not_waiting")
        assert entrant.refused("POST", f"{path}withdrawal/") == (409, "not_waiting")
    logged = cup.audit_log.values_list("action", "subject", "reason", "details")[:3]
    assert list(logged) == [
        ("decline proposal", "entrant 1", "Say when", {"proposal": 2}),
        ("accept proposal", "entrant 1", "", {"proposal": 1, "key": "many"}),
        ("add question", "many", "", {}),
    ]


def test_a_proposer_cannot_choose_what_is_the_hosts(cup, ada):
    chosen = {"key": "k", "private": True, "draft": True, "opens_at": "2100-01-01T00:00Z"}
    refusal = Caller(ada.user).refused("POST", f"{T}proposals/", {"title": "Rain?"} | chosen)
    assert refusal[0] == 400 and set(refusal[2:]) == chosen.keys()
    assert not chosen.keys() & client_for(ada.user).get(PAGE).context["form"].fields.keys()
    bot = Caller(as_bot(ada.user, "Bot"))
    bot.ok("POST", f"{T}join/", {})
    assert bot.refused("POST", f"{T}proposals/", {"title": "Rain?"}) == (403, "bot_token")


def test_a_proposal_is_checked_as_it_is_made(cup, host, ada):
    update_tournament(cup, host=host, mechanism="peer_log")
    propose(ada)
    for code, fields in {
        "already_proposed": {},
        "unsupported_kind": {"shape": NUMERIC},
        "bad_shape": {"shape": Choice(("Only",))},
        "in_the_past": {"closes_at": in_days(-1)},
    }.items():
        with refused(code):
            propose(ada, **fields)
    assert propose(ada, "Next").number == 2


def test_proposals_are_limited_in_number_and_rate(cup, ada, set_clock):
    for number in range(limits.WAITING_PROPOSALS):
        propose(ada, f"Idea {number}")
    with refused("too_many_waiting"):
        propose(ada)
    page = client_for(ada.user).post(PAGE, {"title": "Typed in an old tab", "kind": "binary"})
    assert faults(page) == {"__all__": ["too_many_waiting"]}
    assert form_values(page)["title"] == "Typed in an old tab"
    for number in range(1, limits.PROPOSALS_A_DAY - limits.WAITING_PROPOSALS + 1):
        withdraw_proposal(cup, number, by=ada.user)
        last = propose(ada, f"More {number}")
    withdraw_proposal(cup, last.number, by=ada.user)
    with refused("too_many_proposals"):
        propose(ada)
    propose(make_entrant(cup))
    set_clock(in_days(1))
    propose(ada)


def test_accepting_meets_the_ordinary_checks_and_a_refusal_leaves_it_waiting(
    cup, host, ada, set_clock, monkeypatch
):
    make_question(cup, key="taken")
    propose(ada, shape=NUMERIC, closes_at=in_days(1))
    set_clock(in_days(2))
    page = submit(client_for(host), f"{REVIEW}1/", {})
    assert faults(page) == {"closes_at": ["in_the_past"]}
    with refused("key_taken"):
        accept_proposal(cup, 1, host=host, closes_at=None, key="taken")
    update_tournament(cup, host=host, mechanism="peer_log")
    with refused("unsupported_kind"):
        accept_proposal(cup, 1, host=host, closes_at=None)
    monkeypatch.setattr(limits, "QUESTIONS", 1)
    with refused("too_many"):
        accept_proposal(cup, 1, host=host, closes_at=None, shape=CHOICE)
    with refused("hosts_only"):
        accept_proposal(cup, 1, host=ada.user)
    assert (cup.proposals.get().status, cup.questions.count()) == ("waiting", 1)
    assert not cup.audit_log.filter(action="accept proposal").exists()


def test_a_seal_ends_proposing_and_accepting(cup, host):
    _, questions, (ada, *_) = play(cup)
    propose(ada)
    resolve_all(questions)
    publishing.seal(cup)
    with refused("wrong_stage"):
        propose(ada, "Late")
    with refused("wrong_stage"):
        accept_proposal(cup, 1, host=host)
    assert "to-proposals" not in says(client_for(host).get("/t/cup/host/"))
    assert "ended" in says(client_for(ada.user).get(PAGE))["proposal-1"]
    assert decline_proposal(cup, 1, host=host, reason="Next year").status == "declined"


def test_a_co_hosts_old_tab_adds_no_second_question_and_keeps_what_they_typed(cup, host, ada):
    propose(ada, shape=CHOICE)
    other = client_for(cup.hosts.create(user=make_user()).user)
    old_tab = form_values(other.get(f"{REVIEW}1/")) | {"title": "My wording"}
    submit(client_for(host), f"{REVIEW}1/", {})
    page = other.post(f"{REVIEW}1/", old_tab)
    assert faults(page) == {"__all__": ["not_waiting"]} and form_values(page)["title"] == "My wording"
    assert (cup.questions.get().title, cup.questions.get().shape) == ("Will it rain?", CHOICE)


@pytest.mark.django_db(transaction=True)
def test_two_hosts_at_once_accept_it_once(cup, host, ada):
    propose(ada)
    together = Barrier(2)

    def accept(user):
        tournament = Tournament.objects.get()
        together.wait(30)
        try:
            return accept_proposal(tournament, 1, host=user).key
        except Conflict as conflict:
            return conflict.code
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(accept, [host, cup.hosts.create(user=make_user()).user])
    assert sorted(answers) == ["not_waiting", "q1"] and cup.questions.count() == 1


def test_a_question_shows_through_its_proposal_only_while_entrants_can_see_it(cup, host, ada, set_clock):
    def linked():
        number = Caller(ada.user).listed(f"{T}proposals/", "question")[0]
        assert ("/t/cup/questions/1/" in client_for(ada.user).get(PAGE).text) == bool(number)
        return number

    propose(ada)
    question = accept_proposal(cup, 1, host=host, opens_at=in_days(1))
    assert linked() is None and Caller(host).listed(f"{T}proposals/", "question") == [1]
    set_clock(in_days(1))
    assert linked() == 1
    update_question(question, host=host, draft=True)
    assert linked() is None
    delete_question(question, host=host)
    assert linked() is None and Caller(ada.user).listed(f"{T}proposals/", "question_deleted") == [True]
    with refused("not_waiting"):
        accept_proposal(cup, 1, host=host)


def credits(cup):
    """Who each question is credited to, which its page, the API and the export must agree on."""
    names = Caller().listed(f"{T}questions/", "proposed_by")
    pages = [says(client_for().get(f"/t/cup/questions/{each.number}/")) for each in cup.questions.all()]
    assert [each.get("proposer") for each in pages] == [name and f"Proposed by {name}" for name in names]
    export = body_of(client_for(cup.hosts.get().user).get("/t/cup/host/export/questions.csv"))
    assert [row.get("proposed_by") or None for row in csv.DictReader(io.StringIO(export))] == names
    assert len(read_questions(Source("questions.csv", export.encode())).questions) == len(names)
    return names


def test_the_credit_follows_the_entrys_name_and_goes_with_a_disqualification(cup, host, ada):
    propose(ada), propose(ada, "Spam")
    accept_proposal(cup, 1, host=host), make_question(cup)
    assert credits(cup) == ["Ada", None] and "1" in says(client_for(host).get("/t/cup/host/"))["to-proposals"]
    rename_entry(ada, "Countess")
    assert credits(cup) == ["Countess", None]
    disqualify_entrant(ada, host=host, reason="Spam")
    assert credits(cup) == [None, None] and Caller(host).listed(f"{T}proposals/", "number") == [1]
    assert "to-proposals" not in says(client_for(host).get("/t/cup/host/"))
    with refused("not_an_entrant"):
        propose(ada, "More spam")


def test_proposals_go_with_their_writer_into_a_team_and_out(cup, host, ada):
    team = make_entrant(cup, "Owls")
    propose(ada), propose(ada, "Second")
    accept_proposal(cup, 1, host=host)
    join_team(cup, ada.user, renew_team_link(cup, team.user).team_token)
    assert credits(cup) == ["Owls"]
    propose(team, "The owls' own")
    assert withdraw_proposal(cup, 2, by=team.user).status == "withdrawn"
    own = leave_team(cup, ada.user)
    assert credits(cup) == [own.name]
    assert Caller(ada.user).listed(f"{T}proposals/", "number") == [2, 1]
    assert Caller(team.user).listed(f"{T}proposals/", "number") == [3]


def test_a_copy_allows_proposals_and_has_none_and_a_tournament_takes_its_own_with_it(cup, host, ada):
    propose(ada), propose(ada, "Waiting")
    accept_proposal(cup, 1, host=host)
    copy = copy_tournament(cup, host=host, slug="next", title="Next", closes_at=in_days(60))
    assert copy.allow_proposals and not copy.proposals.exists() and copy.questions.get().proposed_by is None
    delete_tournament(cup, host=host)
    assert not Proposal.objects.exists()


@pytest.mark.parametrize("deletes_accounts", [True, False])
def test_your_data_has_your_proposals_and_erasure_leaves_only_the_question(
    cup, host, settings, deletes_accounts
):
    settings.BRIERPATCH = settings.BRIERPATCH | {"DELETE_ACCOUNTS": deletes_accounts}
    zelda, ben = make_entrant(cup, "Zelda"), make_entrant(cup, "Ben")
    propose(zelda, "Will Zelda win?"), propose(zelda, "Zelda's other idea", shape=CHOICE)
    accept_proposal(cup, 1, host=host, title="Will the champion win?")
    decline_proposal(cup, 2, host=host, reason="Too vague, Zelda")
    assert [
        (each["title"], each["options"], each["reason"]) for each in own_data(zelda.user)["proposals"]
    ] == [
        ("Will Zelda win?", [], ""),
        ("Zelda's other idea", list(CHOICE.options), "Too vague, Zelda"),
    ]
    delete_own_data(zelda.user)
    assert not [each for each in apps.get_models() if "Zelda" in str(list(each._base_manager.values_list()))]
    assert credits(cup) == [None] and propose(ben).number == 3
    assert "Accepted a proposed question" in text_of(client_for(host).get("/t/cup/host/audit/"))
