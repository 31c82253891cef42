"""Four real seasons of Australian football, against a plain calculation."""

import csv
from collections import Counter
from fractions import Fraction

from competitions.formats.questions.files.tournament import read_tournament
from competitions.formats.questions.imports import import_tournament
from competitions.people.entry import claim_entry
from competitions.people.own_data import delete_own_data
from competitions.series.consent import answer_on_entering
from competitions.tables.source import Source
from tests import publishing
from tests.competitions.api.calls import Caller
from tests.factories import make_user, resolve, work
from tests.shared import shared

from .rounds import table

SEASONS = ["2022", "2023", "2024", "2025"]


def points_in(outcomes, forecasts):
    """A missed game counts as 50%, and it takes half the games to be ranked."""
    losses = {
        name: sum((Fraction(own.get(game, "0.5")) - won) ** 2 for game, won in outcomes.items())
        for name, own in forecasts.items()
        if 2 * len(own) >= len(outcomes)
    }
    halves = {
        name: sum(2 * (loss < other) + (loss == other) for other in losses.values()) - 1
        for name, loss in losses.items()
    }
    return {name: 50 * count / (len(losses) - 1) for name, count in halves.items()}


def as_file(name, header, rows):
    return Source(name, "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode())


def test_the_table_matches_a_plain_calculation(host):
    def read(name):
        return list(csv.reader(shared(f"data/afl_squiggle/{name}.csv").read_text().splitlines()))[1:]

    games, given, outcomes, forecasts, seasons = read("questions"), read("forecasts"), {}, {}, {}
    for year in SEASONS:
        outcomes[year] = {game: int(won) for game, won, topic in games if topic == year}
        rows, forecasts[year] = [row for row in given if row[1] in outcomes[year]], {}
        for name, game, chance in rows:
            forecasts[year].setdefault(name, {})[game] = chance
        files = read_tournament(
            as_file("forecasts.csv", "forecaster,question,probability", rows),
            as_file("questions.csv", "question,outcome", outcomes[year].items()),
        )
        seasons[year] = import_tournament(year, files, host=host, mechanism="standard", visibility="listed")
        publishing.publish(seasons[year])
    Caller(host).ok("POST", "series/", {"slug": "league", "title": "AFL", "tournaments": SEASONS})

    def expected(linked, renamed=lambda year, name: name):
        totals, apart = Counter(), []
        for year in SEASONS:
            for name, points in points_in(outcomes[year], forecasts[year]).items():
                if name in linked:
                    totals[name] += points
                else:
                    apart.append((renamed(year, name), points))
        return sorted((name, round(points, 6)) for name, points in [*totals.items(), *apart])

    assert sorted(table(host)) == expected(linked=())
    regulars = sorted(set.intersection(*(set(forecasts[year]) for year in SEASONS)))
    unclaimed, shy, leaving, *_ = regulars
    users = {name: make_user(name) for name in {row[0] for row in given} - {unclaimed}}
    for season in seasons.values():
        for entrant in season.entrants.exclude(name=unclaimed):
            claim_entry(entrant, users[entrant.name])
            answer_on_entering(season, entrant.user, linked=entrant.name != shy)
    before = expected(users.keys() - {shy})
    assert sorted(table(host)) == expected(users) != sorted(table()) == before

    publishing.reopen(last := seasons["2025"])
    for question in last.questions.all()[:3]:
        outcomes["2025"][question.key] ^= 1
        resolve(question, outcomes["2025"][question.key])
    work("scoring")
    assert sorted(table()) == before
    publishing.publish(last)
    assert sorted(table()) == expected(users.keys() - {shy}) != before

    numbers = {year: season.entrants.get(name=leaving).number for year, season in seasons.items()}
    delete_own_data(users.pop(leaving))
    assert sorted(table(host)) == expected(
        users, lambda year, name: f"Anonymous {numbers[year]}" if name == leaving else name
    )
