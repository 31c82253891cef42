from competitions.formats.questions.resolutions import resolve_question
from competitions.formats.questions.writing import update_question
from tests.competitions.api.calls import Caller, T
from tests.factories import (
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    played_tournament,
    resolve_all,
)
from tests.pages import soup_of
from tests.publishing import review


def test_seven_questions_are_reviewed_and_those_who_cannot_be_judged_are_counted():
    tournament = make_tournament()
    questions = [make_question(tournament) for _ in range(7)]
    copied = (0.9, 0.2, 0.5, 0.3, 0.8, 0.1, 0.6)
    for name, beliefs in {"Ada": copied, "Ben": copied[::-1], "Copy": copied, "Brief": (0.4,)}.items():
        entrant = make_entrant(tournament, name)
        for question, belief in zip(questions, beliefs, strict=False):
            forecast(entrant, question, belief)
    resolve_all(questions, [1] * 7)
    checklist, host = review(tournament), host_of(tournament)
    assert [group.members for group in checklist.groups] == [[1, 3]]
    assert [obstacle.code for obstacle in checklist.obstacles] == ["undecided_groups"]
    assert Caller(host).get(T + "review/")["unjudged"] == 1
    unjudged = soup_of(client_for(host).get("/t/cup/host/publish/")).select_one("#unjudged")
    assert unjudged.text.strip().startswith("1 ")


def test_an_outcome_that_only_hosts_know_is_not_called_unresolved():
    tournament, questions, _ = played_tournament()
    resolve_all(questions[:3])
    update_question(questions[3], host=host_of(tournament), closes_at=in_days(1))
    resolve_question(questions[3], "yes", host=host_of(tournament), known_at="hosts_only")
    assert [obstacle.code for obstacle in review(tournament).obstacles] == ["hosts_only_outcomes"]
