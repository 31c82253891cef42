import pytest

from competitions.formats.questions.files.outcomes import OutcomeRow
from competitions.formats.questions.files.questions import QuestionSpec
from competitions.formats.questions.resolutions import annul_question, resolve_questions, unresolve_question
from competitions.formats.questions.writing import add_questions
from competitions.tournaments.settings import rules_locked
from scoring.kinds import Binary
from tests import publishing
from tests.factories import (
    board_rows,
    forecast,
    host_of,
    in_days,
    make_tournament,
    played_tournament,
    refused,
    resolve,
    resolve_all,
)

pytestmark = pytest.mark.django_db


def test_a_new_private_outcome_keeps_its_moment_but_an_undone_one_asks_if_forecasts_came_since(set_clock):
    tournament, questions, entrants = played_tournament(closes_at=in_days(1))
    private, host = questions[3], host_of(tournament)
    resolve(private, 1)
    moment = private.resolution.known_at
    resolve(private, 0)
    assert private.resolution.cutoff == moment

    forecast(entrants[3], private, 1)
    set_clock(in_days(2))
    unresolve_question(private, host=host)
    with refused("known_at_required"):
        resolve(private, 1)
    resolve(private, 1, known_at=moment)
    assert board_rows(tournament, "private")[-1] == ("Di", 4, 0.81)


def test_a_correction_never_lets_late_private_forecasts_in():
    tournament, questions, entrants = played_tournament()
    resolve_all(questions)
    forecast(entrants[3], questions[3], 1)
    before = board_rows(tournament, "private")
    publishing.publish(tournament)
    publishing.reopen(tournament)
    unresolve_question(questions[3], host=host_of(tournament))
    resolve(questions[3], 1)
    assert board_rows(tournament, "private") == before


def test_an_annulment_locks_the_rules_but_cuts_off_no_forecast():
    tournament, questions, entrants = played_tournament()
    annul_question(questions[3], host=host_of(tournament), reason="By mistake")
    assert rules_locked(tournament)
    forecast(entrants[3], questions[3], 1)
    resolve(questions[3], 1)
    assert board_rows(tournament, "private")[0] == ("Di", 1, 0)


def test_many_questions_resolve_in_few_queries_with_an_audit_entry_each(django_assert_max_num_queries):
    tournament, keys = make_tournament(), [f"game{number}" for number in range(1200)]
    host = host_of(tournament)
    add_questions(tournament, [QuestionSpec(key, key, Binary()) for key in keys], host=host)
    rows = [OutcomeRow(key, "yes", False, in_days(-1), "", line) for line, key in enumerate(keys, start=2)]
    with django_assert_max_num_queries(50):
        resolve_questions(tournament, rows, host=host)
    assert [entry.subject for entry in tournament.audit_log.filter(action="resolve").reverse()] == keys
    assert tournament.questions.filter(revealed=True, resolution__outcome="yes").count() == 1200
