"""Short ways to a tournament in some state, all through the real features."""

import itertools
from contextlib import contextmanager
from copy import copy
from datetime import timedelta
from decimal import Decimal
from io import BytesIO

import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth import get_user_model
from django.test import Client
from django.utils import timezone
from PIL import Image

from competitions.boards.reading import board_id_of, load_board
from competitions.boards.rows import rows_at
from competitions.core.errors import Refusal
from competitions.formats.questions.forecasts.taking import Answer, submit_forecasts
from competitions.formats.questions.resolutions import resolve_question
from competitions.formats.questions.writing import create_question
from competitions.jobs.worker import perform_run
from competitions.models import Profile, Run, Tournament
from competitions.people.bots import create_bot
from competitions.people.entry import join_tournament, take_role
from competitions.people.invitations import create_invitation
from competitions.tournaments.settings import create_tournament
from scoring.kinds import Choice, Distribution, Numeric

CHOICE = Choice(("Red", "Green", "Blue"))
NUMERIC = Numeric(lower=Decimal(-50), upper=Decimal(150))
SPREAD = Distribution(lower=Decimal(0), upper=Decimal(100), unit="mm")
PASSWORD = "a long test password"

_serial = itertools.count(1)


def in_days(days):
    return timezone.now() + timedelta(days=days)


def make_user(name="Someone", *, may_host=False, **fields):
    handle = f"user{next(_serial)}"
    user = get_user_model().objects.create_user(
        handle, fields.pop("email", f"{handle}@example.org"), PASSWORD, **fields
    )
    Profile.objects.create(user=user, name=name, may_host=may_host)
    return user


def verified(user):
    EmailAddress.objects.create(user=user, email=user.email.lower(), verified=True, primary=True)
    return user


def as_bot(owner, name):
    """The owner, as a request with that bot's token has them."""
    user = copy(owner)
    user.brierpatch_bot = create_bot(owner, name)
    return user


def make_tournament(slug="cup", *, host=None, **settings):
    settings = {"title": "The Cup", "mechanism": "womac"} | settings
    return create_tournament(host=host or make_user("Host", may_host=True), slug=slug, **settings)


def host_of(tournament):
    return tournament.hosts.earliest("id").user


def make_question(tournament, **fields):
    fields.setdefault("title", f"Question {tournament.questions.count() + 1}")
    return create_question(tournament, host=host_of(tournament), **fields)


def make_entrant(tournament, name="Someone", **options):
    return join_tournament(tournament, make_user(name), **options)


def forecast(entrant, question, *numbers, note="", reasoning=""):
    answer = Answer.to(question, [Decimal(str(number)) for number in numbers], note, reasoning)
    return submit_forecasts(question.tournament, entrant, [answer])


def make_observer(tournament, user=None):
    user = user or make_user("Observer")
    take_role(create_invitation(tournament, host=host_of(tournament), role="observer"), user)
    return user


def resolve(question, outcome, **details):
    """With no doubts, and as news if it is a private question's first outcome."""
    first = not question.resolutions.filter(annulled=False).exists()
    details = {"confirmed": True, "known_at": "now" if first and question.private else None} | details
    resolve_question(question, str(outcome), host=host_of(question.tournament), **details)


def work(*kinds):
    """Do every run that is due (of these kinds, if any are given), as a worker would.

    The crowd's come due with the clock's ticks, so they are left unless they are asked for.
    """
    kinds = kinds or {*Run.Kind.values} - {Run.Kind.CROWD}
    due = Run.objects.filter(state=Run.State.PENDING, kind__in=kinds).order_by("id")
    while run := due.filter(not_before__lte=timezone.now()).first():
        perform_run(run.pk)
        run.refresh_from_db()
        assert run.state == Run.State.DONE, run.error


def move_crowds():
    """Without waiting for the next tick."""
    Run.objects.filter(kind=Run.Kind.CROWD, state=Run.State.PENDING).update(not_before=timezone.now())
    work(Run.Kind.CROWD)


def board_rows(tournament, scope="public", mechanism="standard"):
    """(name, rank, score), best first, once scoring has caught up."""
    work(Run.Kind.SCORING)
    tournament = Tournament.objects.get(pk=tournament.pk)
    board = load_board(board_id_of(tournament, scope))
    rows = rows_at(tournament, board, mechanism, range(len(board.rankings[mechanism].order)))
    return [(row.name, row.rank, row.score) for row in rows]


def played_tournament(slug="cup", **settings):
    """Four entrants, best first, have answered three public questions and a private one. None is resolved."""
    return play(make_tournament(slug, **settings))


def play(tournament):
    questions = [make_question(tournament, private=number == 4) for number in range(1, 5)]
    beliefs = {
        "Ada": (0.9, 0.1, 0.8, 0.7),
        "Ben": (0.7, 0.3, 0.6, 0.9),
        "Cy": (0.5, 0.6, 0.4, 0.3),
        "Di": (0.2, 0.8, 0.3, 0.1),
    }
    entrants = [make_entrant(tournament, name) for name in beliefs]
    for entrant in entrants:
        for question, probability in zip(questions, beliefs[entrant.name], strict=True):
            forecast(entrant, question, probability)
    return tournament, questions, entrants


def resolve_all(questions, outcomes=(1, 0, 1, 1)):
    for question, outcome in zip(questions, outcomes, strict=False):
        resolve(question, outcome)
    work(Run.Kind.SCORING)
    questions[0].tournament.refresh_from_db()


def picture(size=(900, 300), kind="JPEG", **options):
    Image.new("RGB", size, "purple").save(file := BytesIO(), kind, **options)
    return file.getvalue()


def client_for(user=None, **options):
    client = Client(**options)
    if user:
        client.force_login(user)
    return client


def body_of(response):
    return response.getvalue().decode()


@contextmanager
def refused(code):
    with pytest.raises(Refusal) as raised:
        yield
    assert raised.value.code == code, raised.value.message
