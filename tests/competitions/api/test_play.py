from tests.factories import make_user, work

from .calls import Caller, T


def test_a_tournament_is_played_from_start_to_board(db):
    host, ada, ben = (Caller(make_user(name, may_host=name == "Host")) for name in ("Host", "Ada", "Ben"))
    host.ok("POST", "tournaments/", {"slug": "cup", "title": "The Cup", "mechanism": "standard"})
    host.ok("POST", T + "questions/", {"key": "a/b c?", "title": "Will it rain?"})
    for entrant, probability in ((ada, 0.9), (ben, 0.4)):
        entrant.ok("POST", T + "join/", {})
        entrant.ok("POST", T + "forecasts/", {"question": "a/b c?", "probability": probability})

    host.ok("PUT", T + "questions/1/resolution/", {"outcome": "yes", "source": "The window"})
    assert ada.get(T + "leaderboard/")["updating"]
    assert host.listed(T + "runs/", "state") == ["pending"]
    work("scoring")

    board = Caller().get(T + "leaderboard/")
    assert not board["updating"]
    assert [(row["forecaster"], row["rank"], round(row["score"], 6)) for row in board["results"]] == [
        ("Ada", 1, 0.01),
        ("Ben", 2, 0.36),
    ]
    assert ben.listed(T + "forecasts/?latest=true", "probability") == [0.4]
