"""The database's two shortcuts, against the plain rule."""

import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from django.db import connections

from competitions.formats.questions.forecasts import gathering
from competitions.formats.questions.forecasts.standing import seek_standing
from competitions.formats.questions.forecasts.taking import insert_forecasts
from scoring.grid import MISSED
from scoring.kinds import Binary
from scoring.kinds.text import unpack
from tests.factories import CHOICE, SPREAD, make_question, make_tournament

START = datetime(2026, 3, 1, 23, 59, 59, tzinfo=UTC)
TIMES = [START + timedelta(microseconds=step) for step in (0, 1, 100_000, 999_499, 999_999, 1_000_000)]
LONG_AGO = datetime(1969, 12, 31, 23, 59, 59, 500_000, tzinfo=UTC)


def packed_for(shape, chance):
    share = chance.randrange(1_000_000)
    if shape.has_points:
        return f"0.1,{share % 40},0.9,{50 + share % 7}.5"
    return f"{share},0,{1_000_000 - share}" if shape.has_options else str(share)


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("rows_a_query", "zone"), [(1, "UTC"), (7, "America/New_York"), (1000, "Asia/Tokyo")]
)
@pytest.mark.parametrize("few", [0, 1], ids=["by entrant", "by question"])
def test_what_stands_is_the_last_forecast_strictly_before_each_moment(monkeypatch, rows_a_query, zone, few):
    monkeypatch.setattr(gathering, "FEW", few)
    monkeypatch.setattr(connections["default"], "timezone", ZoneInfo(zone))  # as a project's TIME_ZONE does
    monkeypatch.setattr(gathering, "ROWS_A_QUERY", rows_a_query)
    chance, cup, other = random.Random(rows_a_query), make_tournament(), make_tournament("other")
    questions = [make_question(cup, shape=shape) for shape in (Binary(), CHOICE, SPREAD, Binary())]
    entrants = []
    for number in chance.sample(range(1, 12), 9):  # ids neither follow numbers nor lie together
        entrants.append(cup.entrants.create(number=number, name=f"Entrant {number}"))
        other.entrants.create(number=number, name=f"Entrant {number}")
    rows = [
        (chance.choice(entrants).pk, question.pk, packed_for(question.shape, chance), at, "")
        for question, at in zip(
            chance.choices(questions[:3], k=120), chance.choices([None, LONG_AGO, *TIMES], k=120), strict=True
        )
    ]
    insert_forecasts(rows)

    def standing(entrant, question, moment):
        own = [
            row for row in rows if row[:2] == (entrant.pk, question.pk) and (not row[3] or row[3] < moment)
        ]
        return sorted(own, key=lambda row: row[3] or datetime.min.replace(tzinfo=UTC))[-1][2] if own else None

    moments = [LONG_AGO, *TIMES, START + timedelta(days=9)]
    gathered = gathering.gather_rows(dict.fromkeys(questions, moments))
    for question in questions:
        shape, found = question.shape, gathered[question.number]
        expected = np.full((len(moments), shape.width, found.shape[1]), MISSED)
        for entrant in entrants:
            stood = [standing(entrant, question, moment) for moment in moments]
            assert seek_standing([(entrant.pk, question.pk, moment) for moment in moments], "packed") == stood
            expected[:, :, entrant.number] = [
                shape.rows(unpack(each)) if each else [MISSED] * shape.width for each in stood
            ]
        assert found.tolist() == expected.reshape(found.shape).tolist()
