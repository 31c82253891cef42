"""What hosts may change, and when."""

from decimal import Decimal

import pytest

from competitions.core.errors import Refusal
from competitions.formats.questions.resolutions import annul_question, resolve_question, unresolve_question
from competitions.formats.questions.writing import (
    create_question,
    delete_question,
    reopen_questions,
    update_question,
)
from competitions.models import Tournament
from competitions.tournaments.settings import (
    create_tournament,
    delete_tournament,
    rules_locked,
    update_tournament,
)
from scoring.kinds import Choice, Numeric
from tests.factories import (
    CHOICE,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    played_tournament,
    refused,
    resolve,
    resolve_all,
)

pytestmark = pytest.mark.django_db

RULE_CHANGES = [
    {"mechanism": "elf"},
    {"options": {"k": 0.5}},
    {"options": {"min_coverage": 0.9}},
    {"final_scope": "private"},
    {"prizes": [100]},
    {"bots_can_win": True},
    {"randomness_source": "Dice"},
]


def test_only_administrators_and_those_they_allow_create_tournaments(settings):
    def create(user, slug):
        return create_tournament(host=user, slug=slug, title="T", mechanism="standard")

    with refused("may_not_host"):
        create(make_user(), "a")
    assert create(make_user(is_superuser=True), "a").options["min_coverage"] == 0.5
    settings.BRIERPATCH = settings.BRIERPATCH | {"WHO_MAY_HOST": "everyone"}
    with refused("slug_taken"):
        create(make_user(), "a")
    assert create(make_user(), "b").hosts.count() == 1


@pytest.mark.parametrize(
    ("settings_given", "code"),
    [
        ({"mechanism": ""}, "bad_mechanism"),
        ({"mechanism": "a_stranger"}, "bad_mechanism"),
        ({"options": {"eta": 0.25}}, "bad_option"),
        ({"timezone": "Mars/Olympus"}, "bad_timezone"),
        ({"prizes": [-1]}, "bad_prizes"),
        ({"title": "x" * 201}, "invalid"),
        ({"description": "x" * 20_001}, "invalid"),
        ({"closes_at": in_days(-1)}, "in_the_past"),
    ],
)
def test_bad_settings_are_refused(settings_given, code):
    with refused(code):
        make_tournament(**settings_given)
    assert not Tournament.objects.exists()


@pytest.mark.parametrize("change", RULE_CHANGES)
def test_scoring_rules_lock_at_the_first_resolution_even_once_it_is_undone(change):
    tournament, questions, _ = played_tournament()
    resolve(questions[3], 1)
    unresolve_question(questions[3], host=host_of(tournament))
    with refused("rules_locked"):
        update_tournament(tournament, host=host_of(tournament), **change)


def test_extending_a_deadline_that_has_passed_unlocks_nothing(set_clock):
    tournament, questions, entrants = played_tournament(closes_at=in_days(1))
    host = host_of(tournament)
    assert not rules_locked(tournament)
    set_clock(in_days(2))
    update_tournament(tournament, host=host, closes_at=in_days(5))
    reopen_questions(tournament, [each.key for each in questions], host=host, closes_at=None)
    assert forecast(entrants[0], questions[0], 0.5).answers
    assert rules_locked(tournament)
    with refused("past_cutoff"):
        update_question(questions[0], host=host, private=True)


def test_the_deadline_moves_every_question_without_its_own_close():
    tournament = make_tournament(closes_at=in_days(1))
    own_close, deadline = in_days(2), in_days(9)
    make_question(tournament, closes_at=own_close)
    make_question(tournament)
    resolve(make_question(tournament, private=True), 1)
    update_tournament(tournament, host=host_of(tournament), closes_at=deadline)
    assert [question.closes_at for question in tournament.questions.all()] == [own_close, deadline, deadline]


def test_changes_are_versioned_for_entrants_and_logged_for_hosts():
    tournament, questions, _ = played_tournament()
    host = host_of(tournament)
    update_tournament(tournament, host=host, mechanism="standard", visibility="unlisted")
    update_question(questions[0], host=host, title="Clearer")
    update_question(questions[0], host=host, title="Clearer")
    update_question(questions[0], host=host, description="By the official count")
    assert [(each.question, each.version, each.changes) for each in tournament.amendments.order_by("id")] == [
        (None, 2, {"mechanism": ["womac", "standard"]}),
        (questions[0], 2, {"title": ["Question 1", "Clearer"]}),
        (questions[0], 3, {"description": ["", "By the official count"]}),
    ]
    assert [entry.action for entry in tournament.audit_log.all()[:4]] == ["change question"] * 3 + [
        "change settings"
    ]


@pytest.mark.parametrize(
    "change", [{"shape": CHOICE}, {"key": "other"}, {"draft": True}, {"opens_at": in_days(1)}]
)
def test_forecasts_fix_a_question(change):
    tournament, questions, _ = played_tournament()
    host = host_of(tournament)
    with refused("has_forecasts"):
        update_question(questions[0], host=host, **change)
    update_question(make_question(tournament), host=host, **change)


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"key": "Q1"}, "key_taken"),
        ({"shape": Choice(("Only",))}, "bad_shape"),
        ({"shape": Numeric(lower=Decimal(5), upper=Decimal(5))}, "bad_shape"),
        ({"closes_at": in_days(-1)}, "in_the_past"),
        ({"opens_at": in_days(3), "closes_at": in_days(2)}, "closes_before_opening"),
        ({"title": ""}, "invalid"),
    ],
)
def test_bad_questions_are_refused(fields, code):
    tournament = make_tournament()
    make_question(tournament)
    with refused(code):
        make_question(tournament, **fields)
    assert make_question(tournament).number == 2


def test_an_automatic_key_steps_around_one_that_a_host_chose():
    tournament = make_tournament()
    make_question(tournament, key="q2")
    assert make_question(tournament).key == "q2-2"


def test_a_learner_that_cannot_serve_a_kind_says_so_before_the_start():
    tournament = make_tournament(options={"learner": "logistic"})
    with refused("unsupported_kind"):
        make_question(tournament, shape=Numeric(upper=Decimal(9)))


def test_resolving_is_checked():
    tournament, questions, entrants = played_tournament()
    with refused("bad_outcome"):
        resolve(questions[0], "maybe")
    with refused("in_the_future"):
        resolve(questions[0], 1, known_at=in_days(1))
    with refused("not_opened"):
        resolve(make_question(tournament, draft=True), 1)
    with refused("reason_required"):
        annul_question(questions[0], host=host_of(tournament), reason=" ")
    with refused("hosts_only"):
        resolve_question(questions[0], "yes", host=entrants[0].user)
    assert not tournament.runs.filter(kind="scoring").exists()


def test_a_sealed_tournament_takes_no_change_and_no_forecast():
    tournament, questions, entrants = played_tournament()
    Tournament.objects.update(stage="sealed", sealed_at=in_days(0))
    with refused("closed"):
        forecast(entrants[0], questions[0], 0.5)
    for attempt in (lambda: resolve(questions[0], 1), lambda: make_question(tournament)):
        with refused("wrong_stage"):
            attempt()


def test_a_question_with_forecasts_and_a_sealed_tournament_cannot_be_deleted():
    tournament, questions, _ = played_tournament()
    host = host_of(tournament)
    with refused("has_forecasts"):
        delete_question(questions[0], host=host)
    Tournament.objects.update(stage="sealed", sealed_at=in_days(0))
    with refused("wrong_stage"):
        delete_tournament(tournament, host=host)
    unused = make_tournament("unused", host=host)
    make_entrant(unused)
    delete_question(create_question(unused, host=host, title="Typo"), host=host)
    delete_tournament(unused, host=host)
    assert list(Tournament.objects.all()) == [tournament]


def test_a_simulated_tournament_can_always_be_deleted():
    tournament, questions, _ = played_tournament(simulated=True)
    resolve_all(questions)
    with pytest.raises(Refusal):
        delete_tournament(tournament, host=make_user())
    delete_tournament(tournament, host=host_of(tournament))
    assert not Tournament.objects.exists()
