"""A small test set: ids 1 and 2 are public, 3 and 4 private, and 5 is ignored."""

import csv

from competitions.formats.submissions.baselines import add_baseline
from competitions.formats.submissions.deadline import open_private_board
from competitions.formats.submissions.finals import finals_of
from competitions.formats.submissions.solutions import put_solution
from competitions.formats.submissions.submissions import submit
from competitions.jobs.worker import sweep
from competitions.tables.source import ReadOptions, Source
from tests.factories import body_of, host_of, in_days, make_tournament, work

API = "/api/v1/tournaments/cup/"
SOLUTION = "id,won,Usage\n1,1,Public\n2,0,Public\n3,1,Private\n4,0,Private\n5,-1,Ignored\n"
CSV = {"content_type": "text/csv"}


def source(text):
    return Source("file.csv", text.encode())


def set_solution(tournament, text=SOLUTION, shape=None):
    return put_solution(
        tournament, source(text), host=host_of(tournament), shape=shape, options=ReadOptions()
    )


def make_test_set(slug="cup", solution=SOLUTION, shape=None, **settings):
    tournament = make_tournament(slug, **{"format": "test_set", "closes_at": in_days(10)} | settings)
    set_solution(tournament, solution, shape)
    return tournament


def predictions(*numbers, ignored=0.5):
    return "id,won\n" + "".join(f"{row},{number}\n" for row, number in enumerate([*numbers, ignored], 1))


def send(entrant, *numbers, ignored=0.5, **options):
    return submit(
        entrant.tournament,
        entrant,
        source(predictions(*numbers, ignored=ignored)),
        by=entrant.user,
        options=ReadOptions(),
        **options,
    )[0]


def add_bar(tournament, name, *numbers, ignored=0.5):
    file = source(predictions(*numbers, ignored=ignored))
    return add_baseline(tournament, name, file, host=host_of(tournament), options=ReadOptions())


def csv_rows(response):
    return list(csv.DictReader(body_of(response).lstrip("\ufeff").splitlines()))


def final_of(entrant):
    """Where there is one final."""
    return next(iter(finals_of(entrant)), None)


def lock_in(tournament, rule):
    """Switch a rule on, as if it had been on before the rules locked."""
    setattr(tournament.test_set, rule, True)
    tournament.test_set.save(update_fields=[rule])


def open_board(tournament):
    open_private_board(tournament, host=host_of(tournament))
    work()
    tournament.refresh_from_db()


def pass_deadline(tournament, set_clock, opening=True):
    set_clock(tournament.closes_at)
    sweep()
    if opening:
        open_board(tournament)
    work()
    tournament.refresh_from_db()
