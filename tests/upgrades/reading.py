"""What people can read of a fixture's tournament. It runs inside `manage.py shell`, and prints JSON."""

import json
from hashlib import sha256
from importlib import import_module

from django.apps import apps
from django.core.management import call_command
from django.db import IntegrityError, transaction
from django.test import Client

from competitions.models import (
    Forecast,
    PrivateComment,
    Result,
    StandingForecasts,
    Submission,
    Teammate,
    Tournament,
    Webhook,
)
from competitions.publishing.checklist import Checklist
from scoring import registry
from scoring.results import Bundle, Receipt, verify
from tests import publishing
from tests.factories import host_of, resolve, work
from tests.results.test_chain import TEST_CHAIN

CUTTING = "competitions.migrations.0007_archive_pieces_and_final_draws"
API = "/api/v1/tournaments/cup/"
# The facts that no release may change. Wording, and figures from resampling, are left out.
ENTRY = ("forecaster", "number", "rank", "score", "answered")
STEP = ("question", "forecast", "outcome", "reference", "loss", "contribution")
PLACING = ("place", "number", "forecaster", "cents")


def fetch(path, user=None):
    client = Client(SERVER_NAME="localhost")
    if user:
        client.force_login(user)
    response = client.get(path)
    assert response.status_code == 200, (path, response.status_code)
    return response


def rows(path, fields, user=None):
    return [[row[name] for name in fields] for row in fetch(API + path, user).json()["results"]]


def boards(user=None):
    return {
        f"{scope} {name}": rows(f"leaderboard/?board={scope}&mechanism={name}", ENTRY, user)
        for scope in ("public", "private")
        for name in registry.mechanisms()
    }


def result(version):
    *earlier, data = (fetch(f"{API}results/{each + 1}/bundle/").getvalue() for each in range(version))
    verdict = verify(
        Bundle.from_bytes(data),
        earlier=list(map(Bundle.from_bytes, earlier)),
        beacon_key=TEST_CHAIN.public_key,
    )
    return {
        "reason": fetch(f"{API}results/{version}/").json()["reason"],
        "places": rows(f"results/{version}/places/", PLACING),
        "bundle": sha256(data).hexdigest(),
        "verified": verdict.ok,
    }


def teammate_in(slug):
    return Teammate.objects.filter(entrant__tournament__slug=slug).first()


def test_set(slug="set", fields=("number", "public_score", "final")):
    if not teammate_in(slug):
        return {}
    api, teammate = f"/api/v1/tournaments/{slug}/", teammate_in(slug).user
    found = {
        scope: [
            [row[name] for name in ENTRY]
            for row in fetch(f"{api}leaderboard/?board={scope}").json()["results"]
        ]
        for scope in ("public", "private")
    }
    own = fetch(f"{api}submissions/", teammate).json()["results"]
    bundle = Bundle.from_bytes(fetch(f"{api}results/1/bundle/").getvalue())
    receipt = Receipt.from_bytes(fetch(f"{api}seals/1/receipt/", teammate).content)
    assert verify(bundle, receipt).ok and _refuses(Submission, public_loss=0)
    return found | {"own": [[each[name] for name in fields] for each in own]}


def data_files():
    """By name, as an entrant downloads them."""
    if not (teammate := teammate_in("set")):
        return {}
    api = "/api/v1/tournaments/set/files/"
    listed = fetch(api, teammate.user).json()["results"]
    return {each["name"]: fetch(f"{api}{each['id']}/", teammate.user).getvalue().decode() for each in listed}


def print_data_files():
    print(json.dumps(data_files()))


def bots_and_sharing():
    comments = PrivateComment.objects.values_list("entrant__bot__name", "entrant__spare_of", "text")
    return {
        "comments": list(comments),
        "webhooks": list(Webhook.objects.values_list("url", "secret", "events")),
        "logo": sha256(fetch("/t/cup/logo.png").content).hexdigest(),
    }


def published():
    return {
        "boards": boards(),
        "explanations": {
            f"{number} {name}": rows(f"leaderboard/{number}/?mechanism={name}", STEP)
            for number in (2, 5)
            for name in registry.mechanisms()
        },
        "test set": test_set(),
        "prices": test_set(
            "prices", ("number", "public_score", "private_score", "final", "late", "description")
        ),
        "bots and sharing": bots_and_sharing() if PrivateComment.objects.exists() else {},
        "results": {str(version): result(version) for [version] in rows("results/", ["version"])},
    }


def print_published():
    print(json.dumps(published()))


def print_after_upgrade():
    import_module(CUTTING).PIECE_BYTES = 500  # so that the fixture's small bundles take several pieces
    call_command("migrate", verbosity=0)
    for model in apps.get_models():
        list(model._base_manager.all())  # every table and column of today's models must now exist
    for page in ("", "leaderboard/", "leaderboard/2/", "result/", "result/1/"):
        fetch(f"/t/cup/{page}")
    found = published() | {"review": Checklist(Tournament.objects.get(slug="cup")).review_state}
    work("analysis", "crowd")  # those that the migrations queued
    for page in ("crowd/", "questions/1/?median=1"):
        fetch(f"/t/cup/{page}")
    assert all(forecast for [forecast] in rows("crowd/", ["forecast"]))
    unchangeable = [_refuses(Forecast, packed="0"), _refuses(Result, reason="Rewritten.")]
    print(
        json.dumps(found | {"unchangeable": unchangeable, "data files": data_files(), **_corrected_again()})
    )


def _refuses(model, **changes):
    """SQLite loses a table's triggers when a migration rebuilds it."""
    try:
        with transaction.atomic():
            model.objects.update(**changes)
    except IntegrityError:
        return True
    return False


def _corrected_again():
    """Score the forecasts themselves afresh, and publish on top of the old release's results."""
    tournament = Tournament.objects.get(slug="cup")
    publishing.reopen(tournament, "Checking an upgrade.")
    StandingForecasts.objects.all().delete()
    for outcome in ("yes", "no"):  # there and back
        resolve(tournament.questions.get(number=1), outcome)
    work("scoring")
    return {
        "rescored": boards(host_of(tournament)),
        "republished": result(publishing.publish(tournament).version),
    }
