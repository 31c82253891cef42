from competitions.formats.questions.resolutions import annul_question
from competitions.formats.questions.writing import delete_question
from competitions.models import Run
from competitions.people.entrants import approve_entrant, label_bot
from competitions.publishing.checklist import Checklist
from competitions.publishing.reviews import disqualify_group, keep_group, start_review
from competitions.publishing.sealing import request_seal
from tests.factories import (
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    played_tournament,
    refused,
    resolve,
    resolve_all,
    work,
)
from tests.pages import figures, figures_in, says, soup_of, text_of
from tests.publishing import review, seal

from .worlds import ended, with_copies

PAGE = "/t/cup/host/publish/"


def refuses(tournament, code):
    with refused(code):
        request_seal(tournament, host=host_of(tournament))
    assert not tournament.runs.filter(kind=Run.Kind.SEAL).exists()


def decisions(tournament):
    return {tuple(group.members): group.decision for group in review(tournament).groups}


def test_sealing_is_refused_with_each_reason_in_turn():
    tournament, questions, _ = played_tournament()
    host, client = host_of(tournament), client_for(host_of(tournament))
    waiting = [make_question(tournament, draft=True), make_question(tournament, opens_at=in_days(1))]
    resolve_all(questions[:3])
    refuses(tournament, "unresolved_questions")
    assert "q4" in soup_of(client.post(PAGE + "seal/", follow=True)).select_one(".error").text

    annul_question(questions[3], host=host, reason="Unclear")
    refuses(tournament, "unopened_questions")
    assert "2" in figures(client.get(PAGE), "unopened")
    for question in waiting:
        delete_question(question, host=host)
    refuses(tournament, "scoring_pending")
    tournament.runs.filter(state=Run.State.PENDING).update(state=Run.State.FAILED)
    refuses(tournament, "scoring_failed")
    assert "scoring-failed" in says(client.get(PAGE))

    resolve(questions[3], 1)
    work(Run.Kind.SCORING)
    refuses(tournament, "review_missing")
    start_review(tournament, host=host)
    refuses(tournament, "review_pending")
    work(Run.Kind.REVIEW)
    resolve_all(questions[3:], [0])
    refuses(tournament, "review_stale")
    assert seal(tournament).number == 1


def test_a_tournament_without_questions_cannot_be_sealed():
    tournament = make_tournament()
    assert review(tournament).review_state == "current"
    refuses(tournament, "no_questions")


def test_the_checklist_names_entrants_below_the_coverage_minimum_but_not_bots():
    tournament, questions, entrants = played_tournament()
    forecast(make_entrant(tournament, "Brief"), questions[0], 0.9)
    make_entrant(tournament, "Absent")
    label_bot(entrants[3], True, host=host_of(tournament), reason="A script")
    resolve_all(questions)
    assert Checklist(tournament).below_coverage == [5]
    assert "Brief" in says(client_for(host_of(tournament)).get(PAGE))["guests"]


def test_each_group_needs_a_logged_decision_which_outlives_the_review():
    tournament, questions, entrants = with_copies()
    host = host_of(tournament)
    groups = {tuple(group.members): group for group in review(tournament).groups}
    assert groups.keys() == {(1, 9, 10), (2, 11)}
    assert all(group.shared == 12 and group.distance < 0.02 < 0.1 < group.usual for group in groups.values())
    refuses(tournament, "undecided_groups")

    trio, pair = groups[1, 9, 10].key, groups[2, 11].key
    with refused("reason_required"):
        disqualify_group(tournament, trio, host=host, reason=" ")
    with refused("not_in_group"):
        disqualify_group(tournament, trio, host=host, reason="One person", spared=[2])
    with refused("hosts_only"):
        keep_group(tournament, pair, host=entrants[0].user)
    disqualify_group(tournament, trio, host=host, reason="One person", spared=[1])
    keep_group(tournament, pair, host=host, reason="Twins")  # while the new review is still to run
    with refused("no_change"):
        keep_group(tournament, pair, host=host)
    work(Run.Kind.SCORING, Run.Kind.REVIEW)
    tournament.refresh_from_db()
    assert not Checklist(tournament).obstacles
    assert set(tournament.entrants.filter(status="disqualified").values_list("number", flat=True)) == {9, 10}
    logged = tournament.audit_log.filter(action__endswith="look-alikes").values_list("subject", "reason")
    assert list(logged) == [("entrants 2, 11", "Twins"), ("entrants 1, 9, 10", "One person")]

    resolve(questions[0], 1)
    assert decisions(tournament) == {(2, 11): "keep"}
    approve_entrant(entrants[8], host=host)
    assert decisions(tournament) == {(2, 11): "keep", (1, 9): "undecided"}


def test_groups_are_decided_on_the_page():
    tournament, _, entrants = with_copies()
    client = client_for(host_of(tournament))
    label_bot(entrants[10], True, host=host_of(tournament), reason="It cannot win, so it is no threat")
    client.post(PAGE + "review/")
    work(Run.Kind.SCORING, Run.Kind.REVIEW)
    [card] = soup_of(client.get(PAGE)).select(".group")
    assert (
        "12" in figures_in(card.select_one("[data-says=evidence]").text)
        and entrants[8].user.email in card.text
    )

    def decide(**typed):
        return text_of(client.post(card.form["action"], typed, follow=True))

    assert "Choose whether" in decide()
    assert "Only members" in decide(decision="disqualify", reason="Copies", spared="x")
    assert "Saved the decision" in decide(decision="disqualify", reason="Copies", spared="9")
    work(Run.Kind.SCORING, Run.Kind.REVIEW)
    assert soup_of(client.get(PAGE)).select_one("form[action$='/seal/']")
    assert client.post(card.form["action"], {"decision": "keep"}).status_code == 404


def test_entrants_cannot_tell_that_a_review_is_under_way():
    tournament, _, entrants = ended()
    client = client_for(entrants[0].user)
    paths = ["/t/cup/", "/t/cup/result/", "/t/cup/leaderboard/", "/api/v1/tournaments/cup/"]
    before = [text_of(client.get(path)) for path in paths]
    review(tournament)
    request_seal(tournament, host=host_of(tournament))
    assert [text_of(client.get(path)) for path in paths] == before
