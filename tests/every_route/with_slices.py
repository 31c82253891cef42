"""Groups in both tournaments, and the queries that cut a board."""

from urllib.parse import urlencode

from competitions.slices.assigning import set_groups
from competitions.slices.lists import Listed
from competitions.tournaments.settings import update_tournament

SLICED = {"leaderboard", "leaderboard_csv", "api_leaderboard", "api_own_entry"}


def add_groups(tournaments, host, text):
    """Ada and Cy are in one group and Di is in another. The outsider has one waiting, and Ben may choose."""
    north, south = (text.format(name) for name in ("North", "South"))
    listed = {"ada": north, "cy": north, "di": south, "outsider": south}
    for tournament in tournaments:
        update_tournament(tournament, host=host, group_label=text.format("Side"), entrants_choose_group=True)
        set_groups(tournament, [Listed(listed[name], f"{name}@example.org") for name in listed], host=host)


def slices(text="{}"):
    """Of a public topic, a private one and a group. The world's questions have their keys as topics."""
    first, private, north = map(text.format, ("first", "private", "North"))
    return [
        {"topic": first},
        {"group": north},
        {"topic": first, "group": north},
        {"topic": private},
        {"topic": private, "board": "private"},
    ]


def sliced_paths(visit, text="{}"):
    """For a board's route: its slices of a group, and of that group on a public topic."""
    return [f"{visit.path}?{urlencode(query)}" for query in slices(text)[1:3] if visit.name in SLICED]
