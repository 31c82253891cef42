"""The site under a metric, from the create form to a verified result."""

import json

import pytest

from competitions.formats.submissions.finals import finals_of
from competitions.formats.submissions.solutions import load_solution
from competitions.formats.submissions.submissions import choose_final
from competitions.models import Solution, Tournament
from competitions.publishing.seals import receipt_of
from competitions.tournaments.copies import copy_tournament
from competitions.tournaments.settings import update_tournament
from scoring import limits
from scoring.results import Bundle, verify
from tests.competitions.publishing.worlds import bundle_of
from tests.factories import (
    client_for,
    host_of,
    in_days,
    make_entrant,
    make_tournament,
    make_user,
    refused,
    work,
)
from tests.publishing import publish, reopen, review
from tests.results.test_own_metric import wape  # noqa: F401 (a fixture)
from tests.shared import shared

from .worlds import API, CSV, SOLUTION, csv_rows, make_test_set, pass_deadline, send, set_solution

pytestmark = pytest.mark.django_db

CASES = 15
PRICES = "id,won,Usage\n1,200000,Public\n2,100000,Public\n3,300000,Private\n4,-50000,Private\n5,0,Ignored\n"
MAIL = "id,kind,Usage\n1,spam,Public\n2,ham,Public\n3,spam,Private\n4,ham,Private\n"
TWO_TARGETS = "id,a,b,Usage\n1,1,10,Public\n2,2,20,Public\n3,3,30,Private\n4,,,Private\n"


def under(metric, solution=SOLUTION, **settings):
    return make_test_set(solution=solution, metric=metric, mechanism="standard", **settings)


def with_no_solution(metric):
    cup = make_tournament(format="test_set", closes_at=in_days(10), metric=metric, mechanism="standard")
    return cup, client_for(host_of(cup))


def board(query="", reader=None):
    rows = client_for(reader).get(f"{API}leaderboard/{query}").json()["results"]
    return [(row["forecaster"], row["score"]) for row in rows]


def post(entrant, text):
    return client_for(entrant.user).post(API + "submissions/", text, **CSV).json()


@pytest.mark.parametrize("number", range(CASES))
def test_the_expected_scores_match_through_the_api_and_a_published_bundle(number, set_clock):
    cases = json.loads(shared("cases/metrics/expected.json").read_text())
    assert len(cases) == CASES
    case, host = cases[number], client_for(make_user("Host", may_host=True))
    folder, metric = shared(f"cases/metrics/{case['case']}"), case["metric"]
    public, private = (pytest.approx(case[scope], rel=1e-9, abs=1e-12) for scope in ("public", "private"))
    settings = {
        "slug": "cup",
        "title": "Cup",
        "format": "test_set",
        "closes_at": in_days(3),
        "metric": metric,
    }
    assert host.post("/api/v1/tournaments/", settings, content_type="application/json").status_code == 201
    assert host.put(API + "solution/", (folder / "solution.csv").read_bytes(), **CSV).status_code == 200
    cup = Tournament.objects.get()
    field = {name: make_entrant(cup, name) for name in case["public"]}
    sent = {
        name: post(each, (folder / f"submissions/{name}.csv").read_bytes()) for name, each in field.items()
    }
    work()
    assert {name: each["public_score"] for name, each in sent.items()} == dict(board()) == public

    pass_deadline(cup, set_clock)
    result = publish(cup)
    scores = [score for _, score in board()]
    assert dict(board()) == private
    assert scores == sorted(scores, reverse=metric in ("auc", "accuracy", "f1", "kappa"))
    bundle = Bundle.from_bytes(client_for().get(API + "results/1/bundle/").getvalue())
    assert all(verify(bundle, receipt_of(result.seal, each)).ok for each in field.values())
    totals = dict(zip(bundle.board[0].tolist(), bundle.board[3].tolist(), strict=True))
    solution = bundle.seal.inputs.terms.solution
    assert {name: solution.score_of(totals[each.number]) for name, each in field.items()} == private
    assert client_for().get("/t/cup/leaderboard/1/").status_code == 200


def test_pages_show_natural_units_best_first_and_say_which_way_is_better(set_clock):
    cup = under("auc")
    ada, ben = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    send(ada, -3, 7, 9e9, -1)
    send(ben, 7, -3, 2, 2)
    work()
    client = client_for(ada.user)
    for page in "", "leaderboard/", "leaderboard/embed/":
        text = client.get(f"/t/cup/{page}").text
        assert "Higher is better" in text and text.index("1.00000") < text.index("0.00000"), page
    assert "area under the ROC curve" in client.get("/t/cup/rules/").text
    assert "Only their order matters" in client.get("/t/cup/submit/").text
    pass_deadline(cup, set_clock)
    publish(cup)
    work()
    rows = csv_rows(client.get("/t/cup/leaderboard.csv"))
    assert [(row["forecaster"], row["score"]) for row in rows] == [("Ada", "1"), ("Ben", "0.5")]
    found = client.get(API + "leaderboard/?mechanism=blend").json()
    assert (found["mechanism"], found["higher_wins"], found["too_close_to_call"] is None) == (
        "standard",
        True,
        False,
    )
    assert "90% rank interval" in client.get("/t/cup/leaderboard/?detail=1").text
    assert "Decided under AUC" in client.get("/t/cup/result/").text
    for page in "rules/", "leaderboard/?detail=1", "leaderboard/1/", "result/", "me/":
        response = client.get(f"/t/cup/{page}")
        assert (
            response.status_code == 200 and "Standard" not in response.text and "Blend" not in response.text
        )


@pytest.mark.parametrize("metric", ["brier", "mae"])
def test_the_best_final_on_the_private_rows_counts(metric, set_clock):
    cup = under(metric, finals=2)
    ada, ben = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    for public, private in (1, 0.5), (0.5, 1), (0.6, 0.9), (0.9, 0.4):
        send(ada, public, 0, private, 0)
    send(ben, 1, 0, 0.8, 0)
    choose_final(cup, ada, 3, by=ada.user)
    pass_deadline(cup, set_clock)
    result = publish(cup)
    assert board()[0] == ("Ada", pytest.approx(0.005 if metric == "brier" else 0.05))
    summary = client_for().get(API + "leaderboard/1/").json()["summary"]
    assert (summary["submission"], [each["submission"] for each in summary["finals"]]) == (3, [1, 3])
    verdict = verify(bundle_of(result), receipt_of(result.seal, ada))
    assert verdict.ok and any("2 final submissions match" in each for each in verdict.findings)


def test_with_no_public_rows_the_latest_are_final(set_clock):
    cup = under("log_loss", SOLUTION.replace("Public", "Private"), finals=2)
    ada = make_entrant(cup, "Ada")
    assert [send(ada, chance, 0, 1, 0).public_score for chance in (1, 0.5, 0.25)] == [None] * 3
    work()
    assert [each.number for each in finals_of(ada)] == [2, 3] and board() == []
    assert "No public score" in client_for(ada.user).get("/t/cup/submit/").text
    pass_deadline(cup, set_clock)
    assert verify(bundle_of(publish(cup))).ok and board() == [("Ada", pytest.approx(0.693147 / 4))]


def test_corrections_score_again_before_and_after_publication(set_clock):
    cup = under("rmse", PRICES)
    ada, ben = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    send(ada, 200_000, 100_000, 300_000, -50_000)
    send(ben, 244_463.2, 144_463.2, 0, -50_000)
    corrected = PRICES.replace("1,200000", "1,244463.2").replace("2,100000", "2,144463.2")
    set_solution(cup, corrected)
    work()
    assert board() == [("Ben", 0), ("Ada", pytest.approx(44_463.2))]
    assert "44,463.2" in client_for().get("/t/cup/leaderboard/").text
    pass_deadline(cup, set_clock)
    first = publish(cup)
    reopen(cup)
    set_solution(cup, corrected.replace("3,300000", "3,0"))
    second = publish(cup)
    assert (first.places[0][1], second.places[0][1]) == (ada.number, ben.number)
    assert verify(bundle_of(second), earlier=[bundle_of(first)]).ok


def test_a_host_says_which_of_two_named_classes_is_yes():
    cup, host = with_no_solution("f1")
    assert "which class is Yes" in host.put(API + "solution/", MAIL, **CSV).json()["message"]
    assert 'name="yes"' in (page := host.get("/t/cup/host/test-set/").text) and 'name="lower"' not in page
    assert host.put(API + "solution/?yes=ham", MAIL, **CSV).json()["options"] == ["spam", "ham"]
    assert "“ham” for Yes" in host.get("/t/cup/").text
    assert post(make_entrant(cup), "id,kind\n1,spam\n2,spam\n3,ham\n4,ham")["public_score"] == 0
    assert host.put(API + "solution/?yes=spam", MAIL, **CSV).json()["code"] == "solution_fixed"
    one_class = host.put(API + "solution/", MAIL.replace("3,spam", "3,ham"), **CSV).json()
    assert one_class["private_corrected"] == 1


def test_auc_is_never_left_with_one_class(set_clock):
    cup = under("auc")
    send(make_entrant(cup), 1, 0, 1, 0)
    with refused("bad_file"):
        set_solution(cup, SOLUTION.replace("4,0,", "4,1,"))
    set_solution(cup, SOLUTION.replace("4,0,Private", "4,0,Ignored"))
    pass_deadline(cup, set_clock)
    assert [fault.code for fault in review(cup).obstacles] == ["one_class"]


def test_several_targets_are_stored_and_amended_by_their_headings(set_clock):
    cup = under("mae", TWO_TARGETS)
    load_solution.cache_clear()
    assert post(make_entrant(cup, "Ada"), "id,b,a\n1,10,1\n2,24,2\n3,30,3\n4,40,8")["public_score"] == 1
    pass_deadline(cup, set_clock)
    host, swapped = (
        client_for(host_of(cup)),
        "id,b,a,Usage\n1,,,Public\n2,20,2,Public\n3,,,Private\n4,40,4,Private",
    )
    changes = host.put(API + "solution/", swapped, **CSV).json()
    assert [changes[name] for name in ("filled_in", "public_corrected", "private_corrected")] == [1, 0, 0]
    assert verify(bundle_of(publish(cup))).ok and board() == [("Ada", 1)]
    assert client_for().get(API + "leaderboard/1/").json()["summary"]["costliest"][0]["target"] == "4 · 40"


def test_the_review_finds_a_copy_among_any_of_the_finals(set_clock):
    rows = range(200)
    solution = "id,y,Usage\n" + "".join(f"{row},{row},{['Public', 'Private'][row % 2]}\n" for row in rows)
    cup = under("rmse", solution, finals=2)
    field = [make_entrant(cup) for _ in range(8)]
    for entrant, seed in [*zip(field, range(2, 10), strict=True), (field[-1], 2)]:
        post(entrant, "id,y\n" + "".join(f"{row},{row + pow(seed, row + 9, 211) % 61}\n" for row in rows))
    pass_deadline(cup, set_clock)
    assert [group.members for group in review(cup).groups] == [[1, 8]]


def test_a_change_of_metric_needs_the_solution_again_and_locks_with_the_rules():
    cup = make_test_set(mechanism="blend")
    with refused("bad_option"):
        update_tournament(cup, host=host_of(cup), metric="auc")
    update_tournament(cup, host=host_of(cup), metric="auc", mechanism="standard")
    assert client_for(host_of(cup)).get(API + "solution/").json()["code"] == "no_solution"
    set_solution(cup)
    send(make_entrant(cup), 1, 0, 1, 0)
    with refused("rules_locked"):
        update_tournament(cup, host=host_of(cup), metric="f1")
    assert Solution.objects.get(pk=cup.test_set.solution_id).metric == "auc"


def test_a_copy_keeps_the_metric_and_the_finals():
    cup = under("kappa", finals=3)
    copy = copy_tournament(cup, host=host_of(cup), slug="again", title="Again", closes_at=in_days(20))
    assert (copy.test_set.metric, copy.test_set.finals, copy.test_set.solution) == ("kappa", 3, None)


def test_capacity_counts_finals_and_classes_and_what_fits_is_published(monkeypatch, set_clock):
    monkeypatch.setattr(limits, "CELLS", 48)
    solution = MAIL.replace("4,ham,Private", "4,eggs,Public")
    cup = under("log_loss", solution, finals=2)  # 4 rows × 3 classes × 2 finals
    field = [make_entrant(cup), make_entrant(cup)]
    with refused("full"):
        make_entrant(cup)
    with refused("full"):
        update_tournament(cup, host=host_of(cup), finals=3)
    for entrant in field * 2:
        assert post(entrant, "id,eggs,ham,spam\n" + "".join(f"{row},0.2,0.3,0.5\n" for row in range(1, 5)))[
            "final"
        ]
    pass_deadline(cup, set_clock)
    assert verify(bundle_of(publish(cup))).ok


def form_data(client, address, **changes):
    form = client.get(address).context["form"]
    shown = {field.name: field.value() for field in form if field.value() not in (None, False)}
    return shown | changes


@pytest.mark.parametrize(
    "sent, saved",
    [
        ({"metric": "auc", "mechanism": "elf"}, ("auc", "standard", 2)),
        ({"mechanism": "blend"}, ("brier", "blend", 1)),
        ({}, ("brier", "standard", 2)),
    ],
)
def test_the_create_form_drops_what_its_choices_leave_no_room_for(sent, saved):
    host = client_for(make_user("Host", may_host=True))
    data = form_data(host, "/new/?preset=kaggle", title="Cup", **sent)
    assert host.post("/new/?preset=kaggle", data).status_code == 302
    cup = Tournament.objects.get()
    assert (cup.test_set.metric, cup.mechanism, cup.test_set.finals) == saved


@pytest.mark.usefixtures("wape")
def test_a_plugins_metric_works_on_the_site(set_clock):
    host = client_for(make_user("Host", may_host=True))
    host.post(
        "/new/?preset=kaggle", form_data(host, "/new/?preset=kaggle", title="Cup", slug="cup", metric="wape")
    )
    cup = Tournament.objects.get()
    assert host.put(API + "solution/", PRICES.replace("-5", "10"), **CSV).status_code == 200
    assert send(make_entrant(cup, "Ada"), 230_000, 100_000, 300_000, 0).public_score == pytest.approx(0.1)
    assert cup.test_set.ranked_by.formula in host.get(API).json()["rules"][1]["text"]
    pass_deadline(cup, set_clock)
    assert verify(bundle_of(publish(cup))).ok and board() == [("Ada", 0.25)]
    assert client_for().get(API + "leaderboard/").json()["results"][0]["best_rank"] == 1


def test_a_metric_that_was_uninstalled_is_named_and_keeps_nobody_from_their_data():
    cup = make_test_set(metric="mae", mechanism="standard")
    ada = make_entrant(cup, "Ada")
    send(ada, 1, 0, 1, 0)
    type(cup.test_set).objects.update(metric="gone")
    entrant, host = client_for(ada.user), client_for(host_of(cup))
    for page in entrant.get("/t/cup/"), entrant.get("/t/cup/rules/"), host.get("/t/cup/host/test-set/"):
        assert page.status_code == 503 and "“gone”" in page.text
    assert entrant.get(API + "submissions/").status_code == 503
    assert b'"public_score": null' in entrant.get("/account/data.json").getvalue()


def test_the_explanation_of_prices_is_rounded_for_reading(set_clock):
    cup = make_test_set(solution=PRICES, metric="rmse", mechanism="standard")
    send(make_entrant(cup, "Ada"), 0, 0, -2429999.9999999995, 0)
    pass_deadline(cup, set_clock)
    publish(cup)
    page = client_for().get("/t/cup/leaderboard/1/").text
    assert "-2,430,000" in page and "e+12" in page and "99999" not in page and "References" not in page
