"""A format cannot leave out an answer in silence."""

import inspect

import pytest

from competitions.formats.base import Format, every_format, format_named
from competitions.models import Tournament


def test_each_format_that_a_host_can_choose_answers_everything():
    assert {each.name for each in every_format()} == set(Tournament.Format.values)
    assert not any(inspect.isabstract(format_named(name)) for name in Tournament.Format.values)


def test_a_format_that_leaves_out_a_fact_is_refused_as_it_is_defined():
    with pytest.raises(TypeError, match=r"must set .*ends_at_deadline"):
        type("Unfinished", (Format,), {"name": "unfinished"})
    assert "unfinished" not in {each.name for each in every_format()}
