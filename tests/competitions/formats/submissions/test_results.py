from dataclasses import replace
from decimal import Decimal
from io import StringIO

import numpy as np
import pytest
from django.core.management import call_command

import scoring
from competitions.formats.submissions.submissions import submit
from competitions.publishing.corrections import withdraw_correction
from competitions.publishing.seals import receipt_of
from competitions.tables.source import ReadOptions
from scoring.kinds import Numeric
from scoring.results import Bundle, verify
from tests.competitions.publishing.worlds import bundle_of
from tests.factories import client_for, host_of, make_entrant, refused, work
from tests.publishing import publish, reopen
from tests.results import by_the_book
from tests.results.examples import members, zipped
from tests.shared import shared

from .worlds import API, CSV, SOLUTION, make_test_set, pass_deadline, send, set_solution, source

pytestmark = pytest.mark.django_db


def test_march_mania_gives_its_known_scores_and_refuses_the_second_submission(set_clock):
    folder = shared("data/march_mania")
    cup = make_test_set(solution=(folder / "solution.csv").read_text(), mechanism="standard")
    answers = [
        client_for(make_entrant(cup, f"Entry {number}").user)
        .post(API + "submissions/", (folder / f"submission_{number}.csv").read_bytes(), **CSV)
        .json()
        for number in range(1, 5)
    ]
    assert [each.get("public_score") for each in answers] == [0.178483, None, 0.166966, 0.198633]
    assert "out of range" in answers[1]["message"]
    pass_deadline(cup, set_clock)
    assert verify(bundle_of(publish(cup))).ok
    found = client_for().get(API + "leaderboard/").json()["results"]
    assert [(row["number"], round(row["score"], 6)) for row in found] == [
        (3, 0.159372),
        (1, 0.17703),
        (4, 0.193181),
    ]


@pytest.mark.parametrize(
    ("mechanism", "kind", "scope"),
    [("blend", "binary", "private"), ("elf", "choice", "all"), ("womac", "numeric", "private")],
)
def test_each_kind_is_scored_as_the_engine_does_then_published_and_verified(
    mechanism, kind, scope, set_clock
):
    rng, rows, entrants = np.random.default_rng(0), 30, 6
    targets = rng.random(rows).round(3) if kind == "numeric" else np.arange(rows) // 2 % 2
    given, private = rng.random((rows, entrants)).round(4), np.arange(rows) % 2 == 1
    texts = np.array(["cat", "dog"])[targets] if kind == "choice" else targets
    solution = "id,y,Usage\n" + "".join(
        f"{n},{texts[n]},{['Public', 'Private'][n % 2]}\n" for n in range(rows)
    )
    shape = Numeric(lower=Decimal(0), upper=Decimal(1)) if kind == "numeric" else None
    cup = make_test_set(
        solution=solution, shape=shape, mechanism=mechanism, final_scope=scope, randomness_source="Dice"
    )
    field = [make_entrant(cup) for _ in range(entrants + 1)]  # the last never submits
    for entrant, column in zip(field, given.T, strict=False):
        lines = (f"{n},{p}" + f",{1 - p:.4f}" * (kind == "choice") for n, p in enumerate(column))
        header = "id,dog,cat" if kind == "choice" else "id,y"
        submit(cup, entrant, source("\n".join([header, *lines])), by=entrant.user, options=ReadOptions())
    pass_deadline(cup, set_clock)
    result = publish(cup)

    deciding = private | (scope == "all")
    expected = scoring.score(given[deciding], targets[deciding], mechanism)
    found = {row["number"]: row["score"] for row in client_for().get(API + "leaderboard/").json()["results"]}
    assert found == pytest.approx(dict(enumerate(expected.scores, 1)), abs=1e-9)
    bundle = bundle_of(result)
    assert all(verify(bundle, receipt_of(result.seal, entrant)).ok for entrant in field)
    assert by_the_book.digest(bundle.to_bytes()) == bundle.seal.digest
    assert client_for().get("/t/cup/leaderboard/1/").text.count("<tr>") < 25


@pytest.fixture
def published(set_clock):
    cup = make_test_set(mechanism="standard")
    ada, ben = make_entrant(cup), make_entrant(cup)
    send(ada, 1, 0, 0.9, 0.9)
    send(ben, 1, 0, 0.5, 0.5)
    pass_deadline(cup, set_clock)
    return publish(cup), ada


def test_verify_names_what_was_changed_and_holds_a_final_to_its_receipt(published, tmp_path):
    result, ada = published
    bundle, receipt = bundle_of(result), receipt_of(result.seal, ada)
    data, files = bundle.to_bytes(), members(bundle.to_bytes())
    files["finals.bin"] = files["finals.bin"].replace((900_000).to_bytes(4, "little"), bytes(4), 1)
    assert "submission of entrant 1" in verify(Bundle.from_bytes(zipped(files))).mismatch
    for other in "0" * 64, None:
        assert "final submission" in verify(bundle, replace(receipt, submission=other)).mismatch
    (tmp_path / "bundle.zip").write_bytes(data)
    call_command("verify", tmp_path / "bundle.zip", entrant=1, stdout=(said := StringIO()))
    assert "'3': 90%" in said.getvalue()


def test_a_wrong_private_target_is_mended_by_a_correction(published):
    first, _ = published
    cup, mended = first.tournament, SOLUTION.replace("4,0,", "4,1,")
    with refused("wrong_stage"):
        set_solution(cup, mended)
    reopen(cup)
    set_solution(cup, mended)
    work()
    with refused("changed"):
        withdraw_correction(cup, host=host_of(cup))
    second = publish(cup)
    verdict = verify(bundle_of(second), earlier=[bundle_of(first)])
    assert verdict.ok and any("changed the targets" in each for each in verdict.findings)
    assert (first.places[0][1], second.places[0][1]) == (2, 1)


def test_the_api_gives_a_large_prediction_as_a_file_would(set_clock):
    solution = "id,won,Usage\n1,1,Public\n2,0,Public\n3,20000,Private\n4,0,Private\n5,0,Ignored\n"
    cup = make_test_set(solution=solution, shape=Numeric(lower=Decimal(0), upper=Decimal(100_000)))
    send(make_entrant(cup), 1, 0, 45_000, 0)
    pass_deadline(cup, set_clock)
    worst = (
        client_for(host_of(cup)).get(API + "leaderboard/1/?board=private").json()["summary"]["costliest"][0]
    )
    assert (worst["prediction"], worst["target"]) == ("45000", "20000")
