from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, connection, transaction

from competitions.core import limits
from competitions.core.errors import Conflict
from competitions.formats.submissions.submissions import choose_final
from competitions.models import Entrant, Submission
from competitions.people.entrants import disqualify_entrant
from competitions.tournaments.settings import update_tournament
from scoring.kinds import Numeric
from scoring.results import limits as bundle_limits
from tests.factories import (
    client_for,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_user,
    refused,
    work,
)
from tests.pages import faults, figures, says, submit

from .worlds import (
    API,
    CSV,
    SOLUTION,
    final_of,
    make_test_set,
    pass_deadline,
    predictions,
    send,
    set_solution,
)

pytestmark = pytest.mark.django_db


def board(user, query=""):
    found = client_for(user).get(f"{API}leaderboard/{query}").json()["results"]
    return [(row["forecaster"], row["rank"], row["score"], row["movement"]) for row in found]


def test_a_submission_is_scored_at_once_as_a_body_or_an_upload_and_a_bad_one_costs_no_quota():
    client, route = client_for(make_entrant(make_test_set(daily_submissions=2)).user), API + "submissions/"
    bad = client.post(route, predictions(2, 0, 0, 0), **CSV)
    assert (bad.status_code, bad.json()["faults"][0]["item"]) == (400, "line 2")
    first = client.post(route, predictions(0.9, 0.333, 0, 0), **CSV)
    assert (first.status_code, first.json()["number"], first.json()["public_score"]) == (201, 1, 0.060445)
    upload = SimpleUploadedFile("mine.csv", predictions(1, 0, 0, 0).encode())
    assert client.post(route, {"file": upload}).json()["public_score"] == 0
    assert client.post(route, predictions(1, 0, 0, 0), **CSV).json()["code"] == "quota_reached"
    listed = client.get(route).json()
    assert listed["left_today"] == 0
    assert [(each["number"], each["final"]) for each in listed["results"]] == [(2, True), (1, False)]


def test_a_retry_is_stored_once_even_after_the_deadline(set_clock):
    cup = make_test_set(daily_submissions=1)
    client = client_for(make_entrant(cup).user, headers={"Idempotency-Key": "one"})
    first = client.post(API + "submissions/", predictions(1, 0, 0, 0), **CSV)
    pass_deadline(cup, set_clock)
    again = client.post(API + "submissions/", predictions(1, 0, 0, 0), **CSV)
    assert (again.json(), again["Idempotent-Replayed"]) == (first.json(), "true")
    assert client.post(API + "submissions/", predictions(0, 0, 0, 0), **CSV).status_code == 409


def test_the_quota_renews_at_the_tournaments_midnight(set_clock):
    set_clock(datetime(2030, 1, 1, 14, 59, tzinfo=UTC))
    ada = make_entrant(make_test_set(daily_submissions=1, timezone="Asia/Tokyo"))
    send(ada, 1, 1, 1, 1)
    with refused("quota_reached"):
        send(ada, 1, 1, 1, 1)
    set_clock(datetime(2030, 1, 1, 15, tzinfo=UTC))
    assert send(ada, 1, 1, 1, 1).number == 2


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor != "postgresql", reason="The test database is in one connection.")
def test_the_quota_holds_under_parallel_requests():
    ada = make_entrant(make_test_set())

    def attempt(_):
        try:
            return send(Entrant.objects.get(pk=ada.pk), 1, 0, 1, 0).number
        except Conflict:
            return 0
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as pool:
        assert sorted(pool.map(attempt, range(12))) == [0] * 7 + [1, 2, 3, 4, 5]


def test_the_public_board_has_the_best_and_the_private_one_the_finals(set_clock):
    cup = make_test_set(mechanism="standard")
    ada, ben, cy = (make_entrant(cup, name) for name in ("Ada", "Ben", "Cy"))
    for numbers in (1, 0, 0.5, 0.5), (1, 0, 0, 1), (0, 1, 1, 0):
        send(ada, *numbers)
    send(ben, 0.5, 0.5, 0.9, 0.1)
    send(ben, 0.8, 0.2, 0, 0)
    send(cy, 1, 0, 1, 0)
    send(make_entrant(cup, "Bot", is_bot=True), 1, 0, 1, 0)
    disqualify_entrant(cy, host=host_of(cup), reason="Found the labels")
    work()
    public = client_for().get(API + "leaderboard/").json()
    choose_final(cup, ben, 1, by=ben.user)
    work()
    assert client_for().get(API + "leaderboard/").json() == public
    assert [
        (row["forecaster"], row["rank"], row["score"], row["submissions"]) for row in public["results"]
    ] == [
        ("Ada", 1, 0, 3),
        ("Ben", 2, 0.04, 2),
        ("Bot", None, 0, 1),
    ]
    assert final_of(ada).number == 2 and board(host_of(cup), "?board=private") == []

    pass_deadline(cup, set_clock)
    assert board(host_of(cup), "?board=private")[:2] == [
        ("Ben", 1, pytest.approx(0.01), 1),
        ("Ada", 2, 1, -1),
    ]
    summary = client_for(host_of(cup)).get(API + "leaderboard/2/?board=private").json()["summary"]
    assert (summary["submission"], summary["public_score"], summary["loss"]) == (1, 0.25, pytest.approx(0.01))
    assert [(each["target"], each["rows"], each["share"]) for each in summary["groups"]] == [
        ("No", 1, 0.5),
        ("Yes", 1, 0.5),
    ]
    for late in (lambda: send(ada, 1, 0, 1, 0), lambda: choose_final(cup, ada, 3, by=ada.user)):
        with refused("closed"):
            late()


def test_what_arrived_in_time_counts_though_the_finals_were_already_scored(set_clock):
    cup = make_test_set(mechanism="standard")
    ada, in_time = make_entrant(cup, "Ada"), cup.closes_at - timedelta(seconds=1)
    send(ada, 0, 0, 0, 0)
    pass_deadline(cup, set_clock)
    send(ada, 1, 0, 1, 0, arrived_at=in_time)
    work()
    assert board(host_of(cup), "?board=private")[0][2] == 0
    choose_final(cup, ada, 1, by=ada.user, arrived_at=in_time)
    work()
    assert board(host_of(cup), "?board=private")[0][2] == 0.5
    set_clock(in_time)
    with refused("closed"):
        send(ada, 1, 0, 1, 0)


def test_a_submission_fixes_the_rules_and_all_of_the_solution_but_its_targets(set_clock):
    unplayed = SOLUTION.replace("3,1,", "3,,").replace("4,0,", "4,,")
    cup = make_test_set(solution=unplayed)
    host = host_of(cup)
    set_solution(cup)
    set_solution(cup, unplayed)
    send(make_entrant(cup, "Ada"), 1, 0, 0.9, 1)
    with refused("rules_locked"):
        update_tournament(cup, host=host, mechanism="ftrl")
    for changed in (
        unplayed + "6,1,Public",
        unplayed.replace("0,Public", "0,Private"),
    ):
        with refused("solution_fixed"):
            set_solution(cup, changed)
    with refused("deadline_ahead"):
        set_solution(cup)
    with pytest.raises(IntegrityError), transaction.atomic():
        Submission.objects.update(public_loss=0)

    pass_deadline(cup, set_clock)
    assert "no_private_targets" in says(client_for(host).get("/t/cup/host/publish/"))
    with refused("closed"):
        update_tournament(cup, host=host, closes_at=in_days(5))
    set_solution(cup, SOLUTION.replace("4,0,Private", "4,-1,Ignored"))
    work()
    assert board(host, "?board=private&mechanism=standard")[0][2] == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("code", "settings"),
    [
        ("close_required", {"closes_at": None}),
        ("bad_option", {"options": {"checkpoints": 5}}),
        ("bad_option", {"options": {"learner": "linear"}}),
        ("bad_option", {"crowd": "closed"}),
    ],
)
def test_a_test_set_refuses_what_only_questions_have(code, settings):
    with refused(code):
        make_test_set(**settings)
    with refused("wrong_format"):
        make_question(make_test_set())


def test_limits_bite_as_things_are_added(monkeypatch):
    cup = make_test_set()
    monkeypatch.setattr(bundle_limits, "CELLS", 9)
    make_entrant(cup), make_entrant(cup)
    for grow in (lambda: make_entrant(cup), lambda: set_solution(cup, SOLUTION + "6,1,Private")):
        with refused("full"):
            grow()
    monkeypatch.setattr(limits, "TEST_SET_FILE_BYTES", 134)
    with refused("too_large"):
        set_solution(cup)


def test_a_host_states_classes_or_a_range_by_form_or_query():
    cup = make_test_set()
    client, numbers = client_for(host_of(cup)), "id,y,Usage\n1,3,Public\n2,7,Private\n"
    assert client.put(API + "solution/", numbers, **CSV).json()["code"] == "bad_file"
    assert client.put(API + "solution/?lower=9&upper=1", numbers, **CSV).json()["code"] == "bad_shape"
    assert client.put(API + "solution/?lower=0&upper=10", numbers, **CSV).json()["kind"] == "numeric"

    def upload(**typed):
        return submit(
            client, "/t/cup/host/test-set/", {"file": SimpleUploadedFile("s.csv", numbers.encode())} | typed
        )

    assert faults(upload()) == {"file": ["bad_file"]}
    assert figures(upload(classes="3\r\n5\r\n7"), "rows") == {"3", "5", "7", "1", "0"}


@pytest.mark.parametrize(("entry", "outsider"), [("open", 200), ("approval", 403), ("invitation", 403)])
def test_data_files_are_downloads_for_those_who_may_enter(entry, outsider, monkeypatch):
    cup = make_test_set()
    ada, gone, host = make_entrant(cup), make_entrant(cup), client_for(host_of(cup))
    update_tournament(cup, host=host_of(cup), entry=entry)
    disqualify_entrant(gone, host=host_of(cup), reason="Gone")
    monkeypatch.setattr(limits, "DATA_FILES", 1)
    for page in "<script>old</script>", "<script>new</script>":
        added = host.post(API + "files/?name=é.html", page, content_type="text/html").json()
    assert host.post(API + "files/?name=more", "x", **CSV).json()["code"] == "full"
    assert host.post(API + "files/?name=test.csv", SOLUTION, **CSV).json()["code"] == "is_a_solution"
    assert host.post(API + "files/?name=../up", "x", **CSV).json()["code"] == "bad_name"
    for path in (
        f"/t/cup/data/{added['id']}/",
        f"{API}files/{added['id']}/",
        "/t/cup/data/sample_submission.csv",
    ):
        statuses = [client_for(user).get(path).status_code for user in (ada.user, gone.user, make_user())]
        assert statuses == [200, 403, outsider] and client_for().get(path).status_code in (401, 403)
    file = client_for(ada.user).get(f"/t/cup/data/{added['id']}/")
    assert (file.getvalue(), file["Content-Type"]) == (b"<script>new</script>", "application/octet-stream")
    assert file["Content-Disposition"].startswith("attachment")


def test_numbers_that_round_to_one_score_are_still_told_apart_and_peer_log_cannot_judge_them():
    prices = Numeric(lower=Decimal(0), upper=Decimal(10**6))
    numeric = {"solution": "id,won,Usage\n1,5000,Public\n2,5000,Private\n", "shape": prices}
    cup = make_test_set(**numeric)
    with refused("unsupported_kind"):
        update_tournament(cup, host=host_of(cup), mechanism="peer_log")
    with refused("unsupported_kind"):
        make_test_set("other", mechanism="peer_log", **numeric)
    cup.refresh_from_db()
    ada, ben = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    assert [
        send(entrant, price).public_score for entrant, price in ((ada, 5000), (ada, 5700), (ben, 5300))
    ] == [0] * 3
    work()
    assert final_of(ada).number == 1
    assert [row[:3] for row in board(None)] == [("Ada", 1, 0), ("Ben", 2, 0)]
