"""A new round's crowd starts from the records of people who agreed to be linked."""

import math

import pytest

import scoring
from competitions.formats.questions.crowd import earlier_rounds
from competitions.models import CrowdWeights, Series, SeriesConsent, SeriesPart
from competitions.people.entry import join_tournament
from competitions.series.members import forget_members
from competitions.tournaments.settings import update_tournament
from tests import publishing
from tests.factories import forecast, host_of, make_question, make_tournament, resolve

from .calls import disagree, now_says, with_a_record

pytestmark = pytest.mark.django_db

OUTCOMES = [0, 1] * 3


def next_round(wait, *, published=True, refusing=(), visibility="listed"):
    """The same seven people disagree in the second round, which they join in another order."""
    first, entrants, past = with_a_record(len(OUTCOMES), slug="first")
    update_tournament(first, host=host_of(first), visibility=visibility)
    cup, series = make_tournament(host=host_of(first)), Series.objects.create(slug="all", title="All")
    again = [join_tournament(cup, each.user) for each in entrants[::-1]][::-1]
    for tournament in first, cup:
        SeriesPart.objects.create(series=series, tournament=tournament)
        for place, each in enumerate(entrants):
            agreed = tournament == cup or place not in refusing
            SeriesConsent.objects.create(series=series, tournament=tournament, user=each.user, agreed=agreed)
    wait()
    if published:
        publishing.publish(first)
    chances = disagree(again, make_question(cup, key="q"))
    wait()
    return first, cup, past, chances


def said(cup):
    return now_says(host_of(cup))["q"]["probability"]


def expected(past, chances, outcomes=OUTCOMES):
    return pytest.approx(scoring.crowd_forecast([*past, chances], [*outcomes, math.nan])[-1], abs=1e-6)


def test_it_follows_those_who_were_right_before_and_is_scored_on_that(wait, client):
    _, cup, past, chances = next_round(wait)
    assert said(cup) == expected(past, chances) and said(cup) > 0.6
    resolve(cup.questions.get(), 1), wait()
    [row] = client.get("/api/v1/tournaments/cup/crowd/").json()["results"]
    assert row["forecast"] == [expected(past, chances)]


def test_someone_who_did_not_agree_or_has_withdrawn_is_a_newcomer(wait):
    first, cup, past, chances = next_round(wait, refusing=[0])
    assert said(cup) == expected([[math.nan, *row[1:]] for row in past], chances)
    SeriesConsent.objects.filter(tournament=first).update(agreed=False), forget_members([first])
    forecast(cup.entrants.get(number=1), cup.questions.get(), 0.3), wait()
    assert said(cup) == 0.3


@pytest.mark.parametrize("hidden", [{"published": False}, {"visibility": "members"}])
def test_a_round_that_this_ones_viewers_cannot_see_counts_for_nothing(wait, hidden):
    assert said(next_round(wait, **hidden)[1]) == 0.3


def test_a_correction_counts_only_once_it_is_published(wait):
    first, cup, past, chances = next_round(wait)
    publishing.reopen(first)
    resolve(first.questions.first(), 1), wait()
    CrowdWeights.objects.all().delete()
    forecast(cup.entrants.get(number=1), cup.questions.get(), 0.3), wait()
    assert said(cup) == expected(past, chances)
    publishing.publish(first)
    forecast(cup.entrants.get(number=1), cup.questions.get(), 0.3), wait()
    assert said(cup) == expected(past, chances, [1, *OUTCOMES[1:]])


def test_only_the_latest_questions_are_used(wait, monkeypatch):
    monkeypatch.setattr(earlier_rounds, "MOST_QUESTIONS", 2)
    _, cup, past, chances = next_round(wait)
    assert said(cup) == expected(past[-2:], chances, OUTCOMES[-2:])
