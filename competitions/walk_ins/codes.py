"""A tournament's short code, which a room reads from the screen. It is as good as the tournament's link."""

import re

from django.db import transaction
from django.http import Http404
from django.utils.crypto import get_random_string

from ..core.locks import lock_row
from ..models import Tournament, User
from ..people.host_actions import ANY_STAGE, host_action

# With no digits, a phone keeps one keyboard and no letter can be taken for one. With no vowels, no code is
# a word. G and Q look like C from afar.
LETTERS = "BCDFHJKLMNPRSTVWXZ"
LENGTH = 8  # 11 billion codes, since a room shares one address and guesses cannot be limited by it


def code_of(tournament: Tournament) -> str:
    """The code, as in BKTF-RWHM. It is made when first asked for, so that there are few to guess."""
    if not tournament.code:
        with transaction.atomic():
            lock_row(tournament)
            if not tournament.code:
                _draw_code(tournament)
    assert tournament.code
    return f"{tournament.code[:4]}-{tournament.code[4:]}"


def replace_code(tournament: Tournament, *, host: User) -> None:
    with host_action(tournament, by=host, action="replace code", stages=ANY_STAGE):
        _draw_code(tournament)


def tournament_with_code(typed: str) -> Tournament:
    """Case, spaces and hyphens do not matter."""
    code = re.sub("[^A-Z0-9]", "", typed.upper())
    for tournament in Tournament.objects.filter(code=code, importing_at=None):
        return tournament
    raise Http404("No tournament has that code. Check it against the screen.")


def _draw_code(tournament: Tournament) -> None:
    while Tournament.objects.filter(code=(code := get_random_string(LENGTH, LETTERS))).exists():
        pass
    tournament.code = code
    tournament.save(update_fields=["code"])
