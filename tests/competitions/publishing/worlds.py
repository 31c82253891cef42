"""Tournaments that are ready for review."""

import random
from decimal import Decimal
from io import StringIO

from django.core.management import call_command

from competitions.formats.questions.forecasts.taking import Answer, submit_forecasts
from competitions.jobs.worker import perform_run
from competitions.models import Run
from competitions.publishing.archives import archived
from scoring.results import Bundle
from tests.factories import make_entrant, make_question, make_tournament, played_tournament, resolve_all
from tests.results.test_chain import TEST_CHAIN


def ended(slug="cup", **settings):
    """Ada, Ben, Cy and Di, best first, on three public questions and a private one."""
    tournament, questions, entrants = played_tournament(slug, **{"mechanism": "standard"} | settings)
    resolve_all(questions)
    return tournament, questions, entrants


def with_copies(**settings):
    """Eight strangers on twelve questions, and then two copies of the first and one of the second."""
    tournament, rng = make_tournament(**settings), random.Random(1)
    questions = [make_question(tournament) for _ in range(12)]
    beliefs = {f"Stranger {number}": [rng.randint(5, 95) for _ in questions] for number in range(1, 9)}
    for copy, original in ("Copy A", 1), ("Copy B", 1), ("Copy C", 2):
        beliefs[copy] = [percent + rng.randint(-1, 1) for percent in beliefs[f"Stranger {original}"]]
    entrants = [make_entrant(tournament, name) for name in beliefs]
    for entrant in entrants:
        pairs = zip(questions, beliefs[entrant.name], strict=True)
        answers = [Answer.to(question, [Decimal(percent) / 100], "") for question, percent in pairs]
        submit_forecasts(tournament, entrant, answers)
    resolve_all(questions, [number % 2 for number in range(12)])
    return tournament, questions, entrants


def attempt(run):
    """Do a run that may fail."""
    perform_run(run.pk)
    return Run.objects.get(pk=run.pk)


def bundle_of(result):
    return Bundle.from_bytes(archived(result.bundle_id))


def winners(result):
    return [entrant for _, entrant, _ in result.places]


def verified(folder, bundle, receipt):
    """What the `verify` command says of two downloads. It raises unless they verify."""
    (folder / "bundle.zip").write_bytes(bundle)
    (folder / "receipt.json").write_bytes(receipt)
    output = StringIO()
    options = ["--receipt", folder / "receipt.json", "--beacon-key", TEST_CHAIN.public_key]
    call_command("verify", folder / "bundle.zip", *options, stdout=output)
    return output.getvalue()
