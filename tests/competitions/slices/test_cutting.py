"""Slices against a plain calculation, through the page, the CSV and the API."""

import math
import random
from statistics import fmean

import pytest

from competitions.boards.reading import load_board
from competitions.core import limits
from competitions.formats.questions.resolutions import annul_question
from competitions.models import Board, Entrant, Run
from competitions.people.entry import enter_as_host
from tests.competitions.api.calls import Caller, T
from tests.competitions.formats.submissions.worlds import add_bar, csv_rows, make_test_set, send
from tests.factories import (
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    resolve,
    work,
)
from tests.pages import says, soup_of
from tests.publishing import publish

pytestmark = [pytest.mark.django_db, pytest.mark.either_database]

PAGE, BOARD = "/t/cup/leaderboard/", f"{T}leaderboard/"
TOPICS = ["Sport", "Rain & snow", "Sport", "", "Rain & snow", "Sport"]
OUTCOMES = [1, 0, 0, 1, 1, 1]
SPORT = [0, 2, 5]


def beliefs():
    """Ben copies Ada, Cy skips sport, Di misses some of it, and Eve and the host are guests."""
    rng = random.Random(1)
    names = ["Ada", "Cy", "Di", "Eve", "Fay", "Gus", "Host"]
    given = {name: [rng.randint(5, 95) / 100 for _ in TOPICS] for name in names}
    for name, missed in {"Cy": SPORT, "Di": [2], "Eve": range(1, 6)}.items():
        given[name] = [None if at in missed else each for at, each in enumerate(given[name])]
    return given | {"Ben": given["Ada"]}


def grouped(tournament, **members):
    for group, names in members.items():
        tournament.entrants.filter(name__in=names.split()).update(group=group)


def played(**settings):
    tournament = make_tournament(groups=["A", "B"], **settings)
    questions = [make_question(tournament, topic=topic) for topic in TOPICS]
    for name, row in beliefs().items():
        entry = (
            enter_as_host(tournament, host_of(tournament))
            if name == "Host"
            else make_entrant(tournament, name)
        )
        for question, probability in zip(questions, row, strict=True):
            if probability is not None:
                forecast(entry, question, probability)
    grouped(tournament, A="Ada Ben Cy Di Eve", B="Fay")
    for question, outcome in zip(questions, OUTCOMES, strict=True):
        resolve(question, outcome)
    work()
    return tournament


def rows(query=""):
    return {row["forecaster"]: row for row in Caller().get(f"{BOARD}?{query}")["results"]}


def ranks_by(keys):
    return {name: 1 + sum(other < key - 1e-12 for other in keys.values()) for name, key in keys.items()}


def ranks_of(listed, field="rank"):
    return {name: row[field] for name, row in listed.items() if row[field]}


def charged(mechanism, options, name, whole):
    """One entrant's figure on each question."""
    given, field = beliefs(), ranks_of(whole)

    def chance(probability, at):
        return probability if OUTCOMES[at] else 1 - probability

    def figure(at):
        own, others = given[name][at], [given[each][at] for each in field if each != name and given[each][at]]
        if mechanism == "peer_log":
            return (
                math.log(chance(own, at)) - fmean(math.log(chance(each, at)) for each in others) if own else 0
            )
        if own is None and options.get("missed") == "field":
            return fmean((each - OUTCOMES[at]) ** 2 for each in others)
        return ((own or 0.5) - OUTCOMES[at]) ** 2

    if mechanism in ("womac", "blend") or "rule" in options:  # “Why this rank?” uses no kernel
        return [step["loss"] for step in Caller().get(f"{BOARD}{whole[name]['number']}/")["results"]]
    return list(map(figure, range(len(TOPICS))))


@pytest.mark.parametrize(
    ("mechanism", "options"),
    [
        ("standard", {"missed": "field"}),
        ("womac", {"k": "auto", "min_panel": 2}),
        ("blend", {"by_topic": True}),
        ("peer_log", {}),
        ("elf", {}),
        ("ftrl", {"rule": "log"}),
    ],
)
def test_slices_match_a_plain_calculation(mechanism, options):
    played(mechanism=mechanism, options=options)
    whole, sign = rows(), -1 if mechanism == "peer_log" else 1
    overall, in_a = ranks_of(whole), {"Ada", "Ben", "Cy", "Di", "Eve"}
    assert overall.keys() == {"Ada", "Ben", "Cy", "Di", "Fay", "Gus"}

    group = rows("group=a")
    assert {name: row["score"] for name, row in group.items()} == {
        name: row["score"] for name, row in whole.items() if name in in_a
    }
    assert ranks_of(group) == ranks_by({name: overall[name] for name in in_a - {"Eve"}})

    each = {name: charged(mechanism, options, name, whole) for name in whole.keys() - {"Cy"}}
    expected = {name: fmean(figures[at] for at in SPORT) for name, figures in each.items()}
    for query, names in ("topic=Sport", expected.keys()), ("topic=Sport&group=A", expected.keys() & in_a):
        sliced = rows(query)
        assert {name: row["score"] for name, row in sliced.items()} == pytest.approx(
            {name: expected[name] for name in names}, abs=1e-6
        )
        assert ranks_of(sliced) == ranks_by({name: sign * expected[name] for name in names & overall.keys()})
        assert ranks_of(sliced, "overall_rank") == {name: overall[name] for name in ranks_of(sliced)}
        listed = [row["rank"] or math.inf for row in sliced.values()]
        assert listed == sorted(listed) and sliced["Ada"]["rank"] == sliced["Ben"]["rank"]
        assert (sliced["Ada"]["answered"], sliced["Di"]["answered"]) == (3, 2)
    page = says(client_for().get(PAGE, {"topic": "Sport"}))
    assert ("losses" in page) == (mechanism in ("elf", "ftrl")) and "odds" not in page


def test_the_page_the_csv_and_the_api_show_one_slice_and_say_that_it_decides_nothing():
    tournament = played(mechanism="standard")
    di, query = tournament.entrants.get(name="Di").user, "topic=Rain+%26+snow&group=A"
    listed, client = rows(query), client_for(di)
    page = client.get(f"{PAGE}?{query}")
    soup = soup_of(page)
    shown = [
        (row.select_one(".name").text, row.select_one(".overall").text) for row in soup.select("tbody tr")
    ]
    assert shown == [(name, str(row["overall_rank"])) for name, row in listed.items()]
    assert "no prize" in says(page)["slice"] and "early" in says(page) and not soup.select(".rank-1")
    assert [each.text for each in soup.select(".slicing [selected]")] == ["Rain & snow", "A"]
    lines = csv_rows(client.get(soup.find("a", string="Download CSV")["href"]))
    assert [(line["forecaster"], line["overall_rank"]) for line in lines] == shown
    assert lines[0]["topic"] == "Rain & snow" and "no prize" in lines[0]["note"]
    own = Caller(di).get(f"{BOARD}me/?{query}")
    assert own["entry"] == listed["Di"] and own["question_count"] == 2 and "no prize" in own["slice"]["note"]
    assert list(rows(f"{query}&search=ben")) == ["Ben"]

    assert Caller().get(BOARD)["slice"] is None and "slice" not in says(client.get(PAGE))
    assert Caller().refused("GET", f"{BOARD}?group=C") == (400, "unknown_group", "group")
    assert Caller().refused("GET", f"{BOARD}?group=A&mechanism=womac") == (400, "not_official", "mechanism")
    Entrant.objects.filter(group="B").update(group="")
    assert "empty-slice" in says(client.get(PAGE, {"group": "B"}))


def test_a_board_offers_only_the_topics_of_its_own_questions():
    tournament = make_tournament(mechanism="standard")
    ada, host = make_entrant(tournament), host_of(tournament)
    asked = {topic: make_question(tournament, topic=topic) for topic in ("Public", "Open", "Annulled")}
    asked["Private"] = make_question(tournament, topic="Private", private=True)
    draft = make_question(tournament, topic="Draft", draft=True)
    for question in asked.values():
        forecast(ada, question, 0.7)
    resolve(asked["Public"], 1)
    resolve(asked["Private"], 1)
    annul_question(asked["Annulled"], host=host, reason="Unclear")
    work()
    assert [each.text for each in soup_of(client_for().get(PAGE)).select("option")] == ["All", "Public"]
    answers = {Caller().send("GET", f"{BOARD}?topic={each}").content for each in ("Private", "Draft", "Nil")}
    assert len(answers) == 1 and b"unknown_topic" in answers.pop()
    assert Caller().send("GET", f"{BOARD}?board=private&topic=Private").status_code == 404
    assert Caller(host).get(f"{BOARD}?board=private&topic=Private")["topics"] == ["Private", "Public"]

    draft.delete()
    resolve(asked["Open"], 0)
    publish(tournament)
    work()
    assert rows("topic=Private")["Someone"]["score"] == pytest.approx(0.09)


def test_a_topic_follows_its_board_and_is_never_passed_off_as_empty(monkeypatch):
    monkeypatch.setattr(limits, "SLICED_TOPICS", 1)
    tournament = make_tournament(mechanism="standard")
    ada = make_entrant(tournament)
    for topic in "Rare", "Sport", "Sport":
        forecast(ada, question := make_question(tournament, topic=topic), 0.7)
        resolve(question, 1)
    work(Run.Kind.SCORING)
    assert Caller().get(BOARD)["topics"] == ["Sport"]
    assert Caller().refused("GET", f"{BOARD}?topic=Sport") == (409, "not_ready")
    assert client_for().get("/t/cup/leaderboard.csv?topic=Sport").status_code == 409
    waiting = client_for().get(PAGE, {"topic": "Sport"})
    assert "topics-pending" in says(waiting)
    poll, client = soup_of(waiting).select_one("#board")["hx-get"], client_for(headers={"HX-Request": "true"})
    assert client.get(poll).status_code == 204
    work()
    assert soup_of(client.get(poll)).select_one(".overall").text == "1"


def test_a_board_of_an_earlier_release_has_groups_but_no_topics():
    played(mechanism="standard")
    Board.objects.update(topics=None)
    load_board.cache_clear()
    assert not soup_of(client_for().get(PAGE)).select("[name=topic]")
    assert Caller().refused("GET", f"{BOARD}?topic=Sport") == (409, "no_topics", "topic")
    assert list(rows("group=B")) == ["Fay"]


def test_a_test_sets_board_is_cut_by_group_and_keeps_its_baselines():
    tournament = make_test_set(groups=["A"], mechanism="blend")
    for name, guess in {"Ada": 1, "Ben": 0.8, "Cy": 0.2}.items():
        send(make_entrant(tournament, name), guess, 0, 1, 0)
    add_bar(tournament, "Bar", 0.5, 0, 1, 0)
    grouped(tournament, A="Ben Cy")
    work()
    listed = [(name, row["rank"], row["overall_rank"]) for name, row in rows("group=A").items()]
    assert listed == [("Ben", 1, 2), ("Bar", None, None), ("Cy", 2, 3)]
    table = soup_of(client_for().get(PAGE, {"group": "A"})).table
    assert len({len(row.select("th, td")) for row in table.select("tr")}) == 1
