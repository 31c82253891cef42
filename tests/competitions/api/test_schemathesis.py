"""Seeded requests made from the schema, at real objects. Each is rolled back, so a DELETE spoils nothing."""

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from competitions.formats.questions.writing import update_question
from competitions.models import Entrant, Run
from competitions.people.claims import issue_claim_link
from competitions.people.entry import take_role
from competitions.people.invitations import create_invitation
from competitions.people.tokens import create_token
from tests.factories import forecast, host_of, make_entrant, make_question, make_user, resolve, work

from .calls import ROOT

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]
EXAMPLES_A_MODE = 8
RAIN = {"question": "rain", "probability": 0.7}

# Random input seldom gets past the rules, so each of these is also called once in a way that must succeed.
SOUND_CALLS = {
    "change_profile": {"body": {"name": "New"}},
    "rename_entry": {"body": {"name": "New"}},
    "create_tournament": {"body": {"slug": "new", "title": "New", "mechanism": "elf"}},
    "change_tournament": {"body": {"title": "New"}},
    "join_tournament": {"as": "newcomer"},
    "accept_invitation": {"as": "newcomer"},
    "add_question": {"body": {"title": "New", "lower": 0, "upper": 9}},
    "add_questions": {"body": {"questions": [{"key": "new", "title": "New"}]}},
    "change_question": {"body": {"title": "New"}},
    "resolve_question": {"body": {"annulled": True, "reason": "Unclear"}},
    "resolve_questions": {"body": {"resolutions": [{"question": "rain", "outcome": True}]}},
    "preview_cutoff": {"query": {"known_at": "2020-01-01T00:00:00Z"}},
    "submit_forecast": {"body": RAIN},
    "submit_forecasts": {"body": {"forecasts": [RAIN]}},
    "set_entrant_status": {"body": {"status": "removed", "reason": "Left"}},
    "label_bot": {"body": {"is_bot": True, "reason": "Too quick"}},
    **{name: {} for name in ("undo_resolution", "retry_run", "issue_claim_link", "create_invitation")},
    **{name: {} for name in ("revoke_invitation", "remove_host", "read_own_entry", "read_leaderboard")},
    **{name: {} for name in ("read_invitation", "read_entrant", "list_own_forecasts", "list_amendments")},
}


@pytest.fixture
def schema(db, settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"API_RATE": "1000000/min"}
    signals = (request_started, request_finished)
    for signal in signals:  # as Django's test client does, or the test's transaction would be closed
        signal.disconnect(close_old_connections)
    schema = schemathesis.openapi.from_wsgi(ROOT + "schema/", get_wsgi_application())
    # Tokens are real, and unknown query parameters are ignored by design.
    schema.config.generation.update(with_security_parameters=False, allow_extra_parameters=False)
    yield schema
    for signal in signals:
        signal.connect(close_old_connections)


@pytest.fixture
def world(cup):
    """Tokens by role, and path parameters that name real things."""
    host, scored = host_of(cup), make_question(cup)
    entrants = [make_entrant(cup, name) for name in ("Ada", "Ben", "Cy", "Imported")]
    for entrant in entrants:
        forecast(entrant, scored, entrant.number / 5)
    forecast(entrants[0], cup.questions.get(key="colour"), 0.2, 0.3, 0.5)
    forecast(entrants[0], cup.questions.get(key="degrees"), 7)
    Entrant.objects.filter(pk=entrants[3].pk).update(user=None, claimable=True)
    update_question(scored, host=host, title="Reworded")
    resolve(scored, "yes")
    work(Run.Kind.SCORING)
    take_role(create_invitation(cup, host=host, role="host"), make_user())
    invitation = create_invitation(cup, host=host)
    users = {"host": host, "entrant": entrants[0].user, "newcomer": make_user()}
    return {role: create_token(user, "fuzzing") for role, user in users.items()}, {
        "slug": cup.slug,
        "number": 4,  # the scored question, and the imported entrant
        "run_id": cup.runs.create(kind=Run.Kind.SCORING, state=Run.State.FAILED).pk,
        "host_id": cup.hosts.latest("id").pk,
        "invitation_id": invitation.pk,
        "token": invitation.token,
        "claim": issue_claim_link(entrants[3], host=host).split("/")[-2],
    }


def operations(schema):
    return {each.ok().definition.raw["operationId"]: each.ok() for each in schema.get_all_operations()}


def real_path(operation, real):
    return {name: value for name, value in real.items() if f"{{{name}}}" in operation.path}


def check(case, token):
    with transaction.atomic():
        response = case.call_and_validate(headers={"Authorization": f"Bearer {token}"}, checks=CHECKS)
        transaction.set_rollback(True)
    return response


def test_sound_calls_succeed_and_match_the_schema(schema, world):
    (tokens, real), named = world, operations(schema)
    calls = SOUND_CALLS | {"claim_entry": {"as": "newcomer", "body": {"token": real["claim"]}}}
    for name, call in calls.items():
        operation = named[name]
        role = call.get("as") or ("entrant" if operation.definition.raw["x-who"] == "Entrants" else "host")
        parts = {part: call[part] for part in ("body", "query") if part in call}
        response = check(operation.Case(path_parameters=real_path(operation, real), **parts), tokens[role])
        assert response.status_code < 300, (name, response.text)


def test_no_request_gives_a_server_error_or_departs_from_the_schema(schema, world):
    tokens, real = world
    statuses = set()

    def fuzz(operation, mode):
        @seed(2024)
        @settings(
            max_examples=EXAMPLES_A_MODE,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(mode, path_parameters=real_path(operation, real)))
        def attempt(case):
            statuses.update(check(case, tokens[role]).status_code for role in ("host", "entrant"))

        attempt()

    for operation in operations(schema).values():
        fuzz(operation, GenerationMode.POSITIVE)
        if operation.body or operation.query:
            fuzz(operation, GenerationMode.NEGATIVE)
    assert statuses >= {200, 201, 204, 400, 403, 404, 409}
