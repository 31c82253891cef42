"""No data file gives the private targets away, and honest ones are taken."""

import bz2
import gzip
import io
import json
import lzma
import random
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook

from competitions.core import limits
from competitions.formats.submissions.files.leaks import leak_in
from competitions.formats.submissions.files.solution import read_solution
from competitions.tables.archives import Unpacker
from competitions.tables.source import ReadOptions, Source
from tests.factories import (
    client_for,
    host_of,
    in_days,
    make_entrant,
    make_tournament,
    make_user,
    picture,
    work,
)
from tests.pages import text_of
from tests.publishing import publish

from .worlds import API, CSV, SOLUTION, make_test_set, pass_deadline, send

pytestmark = pytest.mark.django_db

DICE = random.Random(0)
WON = {n: int(DICE.random() < 0.3) for n in range(1, 121)}
PRIVATE = range(31, 121)


def table(header, row, ids=WON):
    return "\n".join([header, *map(row, ids)]).encode()


ANSWERS = table("id,won,Usage", lambda n: f"{n},{WON[n]},{'Private' if n in PRIVATE else 'Public'}")
LABELLED = table("id,hours,won", lambda n: f"{n},{n % 7},{WON[n]}")
FRAME = pd.read_csv(io.BytesIO(LABELLED))
LAYOUTS = "records", "columns", "index", "split", "table", "values"


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def tarred(data):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("data/test.csv")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def on_a_hidden_sheet():
    book = Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Key")
    sheet.sheet_state = "hidden"
    for row in WON.items():
        sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def add(cup, data, name="data"):
    return client_for(host_of(cup)).post(f"{API}files/?name={name}", data, **CSV).json()


LEAKS = {
    "the solution in a zip": zipped({"train.csv": "id,x\n500,1", "key/solution.csv": ANSWERS}),
    "a test file with its targets": LABELLED,
    "in a zip in a zip": zipped({"inner.zip": zipped({"test.csv": LABELLED})}),
    "gzip": gzip.compress(LABELLED),
    "bzip2": bz2.compress(LABELLED),
    "xz": lzma.compress(LABELLED),
    "tar": tarred(LABELLED),
    "a hidden sheet": on_a_hidden_sheet(),
    "other headings and spellings": table("result;row", lambda n: f"{bool(WON[n])};{n}.0"),
    "spaces and no header": table("", lambda n: f"{n} {WON[n]}"),
    "other labels": table("id,won", lambda n: f"{n},{'LW'[WON[n]]}"),
    "some rows among the training data": table("id,won", lambda n: f"{n},{WON.get(n, 1)}", range(80, 900)),
    "one slip": table("id,x,z", lambda n: f"{n},3,{WON[n] ^ (n == 50)}"),
    **{f"JSON as {each}": FRAME.to_json(orient=each) for each in LAYOUTS},
    **{f"JSON as {each}, by id": FRAME.set_index("id").to_json(orient=each) for each in LAYOUTS[1:5]},
    "Parquet": FRAME.assign(day=pd.Timestamp(0), tags=[[1]] * len(WON), raw=b"\xff", no=None).to_parquet(),
    "Parquet by id, in a zip": zipped({"test.pq": FRAME.astype(str).set_index("id").to_parquet()}),
    "Parquet in groups": FRAME.astype({"id": float, "won": bool}).to_parquet(row_group_size=7),
    "JSON Lines": FRAME.to_json(orient="records", lines=True),
    "JSON lists": json.dumps(FRAME.to_dict("list")),
    "a JSON object inside others": json.dumps({"version": 1, "sets": [{"test": WON}]}),
}
HONEST = {
    "no targets": table("id,hours", lambda n: f"{n},{n % 2}"),
    "training data with the same ids": table("id,won", lambda n: f"{n},{int(DICE.random() < 0.3)}"),
    "a sample of zeros": table("id,won", lambda n: f"{n},0"),
    "a sample of halves": table("id,won", lambda n: f"{n},0.5"),
    "a telling feature": table("id,home", lambda n: f"{n},{WON[n] ^ (n % 8 == 0)}"),
    "blank private targets": table("id,won", lambda n: f"{n},{'' if n in PRIVATE else WON[n]}"),
    **{f"JSON as {each}": FRAME[["id", "hours"]].to_json(orient=each) for each in LAYOUTS},
    "Parquet": FRAME.assign(won=FRAME.won.where(FRAME.id < 31).astype("category")).to_parquet(),
    "JSON with no table": json.dumps({"columns": ["a"], "data": [[], 1], "more": [{}, None, [[0.5]]]}),
    "pictures": zipped({"1.jpg": picture(), "notes.txt": "Have fun."}),
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_file_that_pairs_private_ids_with_their_targets_is_refused(name):
    cup = make_test_set(solution=ANSWERS.decode())
    assert add(cup, LEAKS[name]).get("code") == "is_a_solution"
    assert not cup.data_files.exists()


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_file_is_taken(name):
    assert add(make_test_set(solution=ANSWERS.decode()), HONEST[name])["unread"] == []


@pytest.mark.parametrize(
    ("query", "targets", "leak"),
    [
        ("", ["1", "0", "0", "1"], "id,x,y\n3,5,0\n4,6,1"),
        ("", ["cat", "dog", "dog", "cat"], "id,cat,dog\n3,0,1\n4,1,0"),
        ("?lower=0&upper=900000", ["5", "7", "30000.25", "755000"], 'id,y\n3,30000.25\n4,"755,000"'),
    ],
)
def test_each_kind_of_target_is_found_even_in_a_tiny_test_set(query, targets, leak):
    cup = make_test_set()
    rows = (f"{n},{each},{'Public' if n < 3 else 'Private'}" for n, each in enumerate(targets, 1))
    client_for(host_of(cup)).put(f"{API}solution/{query}", "\n".join(["id,y,Usage", *rows]), **CSV)
    assert add(cup, leak).get("code") == "is_a_solution"


@pytest.mark.parametrize(("heading", "rows"), [("Survived", 10), ("won", 9)])
def test_ten_rows_with_their_targets_are_refused_under_any_heading(heading, rows):
    won = dict(enumerate("1001101001", 1))
    answers = table("id,won,Usage", lambda n: f"{n},{won[n]},{'Public' if n < 5 else 'Private'}", won)
    cup, ids = make_test_set(solution=answers.decode()), range(1, rows + 1)
    assert "id" in add(cup, table("id,age,home", lambda n: f"{n},{20 + n},{n % 2}", ids))
    leak = table(f"id,age,{heading}", lambda n: f"{n},{20 + n},{won[n]}", ids)
    assert add(cup, leak).get("code") == "is_a_solution"


def test_a_file_waits_for_the_solution_and_is_searched_when_that_arrives():
    cup = make_tournament(format="test_set", closes_at=in_days(1))
    host, stranger = client_for(host_of(cup)), client_for(make_user())
    path = f"{API}files/{add(cup, LABELLED, 'test.csv')['id']}/"
    assert stranger.get(path).status_code == 404
    assert add(cup, gzip.compress(ANSWERS))["code"] == "is_a_solution"
    refusal = host.put(API + "solution/", ANSWERS, **CSV).json()
    assert refusal["code"] == "is_a_solution" and "test.csv" in refusal["message"]
    path = f"{API}files/{add(cup, HONEST['no targets'], 'test.csv')['id']}/"
    assert host.put(API + "solution/", ANSWERS, **CSV).status_code == 200
    assert stranger.get(path).getvalue() == HONEST["no targets"]


def test_files_are_searched_again_when_targets_change_but_not_after_the_result(set_clock):
    cup = make_test_set(solution=SOLUTION.replace("3,1,", "3,,").replace("4,0,", "4,,"), mechanism="standard")
    send(make_entrant(cup), 1, 0, 1, 0)
    results, host = "id,won\n3,1\n4,0", client_for(host_of(cup))
    added = add(cup, results)
    pass_deadline(cup, set_clock)
    assert host.put(API + "solution/", SOLUTION, **CSV).json().get("code") == "is_a_solution"
    host.delete(f"{API}files/{added['id']}/")
    host.put(API + "solution/", SOLUTION, **CSV)
    cup.refresh_from_db()
    publish(cup)
    assert "id" in add(cup, SOLUTION)


def test_what_cannot_be_read_is_named_and_what_is_too_large_is_refused(monkeypatch, settings):
    cup = make_test_set()
    mixed = zipped(
        {"a.parquet": b"PAR1\0\0PAR1", "b.json": "[1", "c.gz": gzip.compress(LABELLED)[:40], "d.csv": "x"}
    )
    assert add(cup, mixed).get("unread") == ["data/a.parquet", "data/b.json", "data/c.gz"]
    client, path = client_for(host_of(cup)), "/t/cup/host/test-set/files/"
    assert "a.parquet" in text_of(
        client.post(path, {"file": SimpleUploadedFile("m.zip", mixed)}, follow=True)
    )
    deep = b"x"
    for _ in range(limits.SEARCHED_DEPTH + 1):
        deep = gzip.compress(deep)
    settings.BRIERPATCH = settings.BRIERPATCH | {"DATA_FILE_MEGABYTES": 1}
    monkeypatch.setattr(limits, "SEARCHED_AT_ONCE_BYTES", 5000)
    monkeypatch.setattr(limits, "SEARCHED_FILES", 10)
    megabytes = "0" * limits.MEGABYTE * 3
    large = pd.DataFrame({"x": [0] * 2_000_000}).to_parquet(), zipped({"a": megabytes, "b": megabytes})
    for data in deep, *large, zipped(dict.fromkeys("abcdefghijk", "")):
        file = cup.data_files.get(pk=add(cup, data, "large")["id"])
        work()
        file.refresh_from_db()
        assert file.state == "refused" and "too large" in file.problem


def leak_under(metric, solution, data, **options):
    solution = read_solution(Source("solution.csv", solution.encode()), metric=metric, **options)
    return leak_in(Unpacker(10**8, 1).tables("data", io.BytesIO(data.encode())), solution)


PRICES = {n: DICE.lognormvariate(12, 0.5) for n in WON}
LABELS = {n: DICE.randrange(60) if n > 60 else n - 1 for n in WON}


@pytest.mark.parametrize(
    ("metric", "target", "written", "options"),
    [
        *((each, WON.get, lambda n: bool(WON[n]), {}) for each in ("auc", "log_loss", "accuracy", "f1")),
        ("auc", lambda n: "BM"[WON[n]], WON.get, {"yes": "M"}),
        ("accuracy", lambda n: f"c{LABELS[n] % 20}", lambda n: f"C{LABELS[n] % 20}", {}),
        ("rmse", PRICES.get, PRICES.get, {}),
        ("mae", PRICES.get, lambda n: round(PRICES[n]), {}),
        ("mae", PRICES.get, lambda n: f"${PRICES[n]:.2f} each", {}),
        ("rmsle", PRICES.get, lambda n: float(np.float32(PRICES[n])), {}),
        ("kappa", lambda n: LABELS[n] % 5, lambda n: LABELS[n] % 5 + 0.0, {}),
    ],
)
def test_targets_are_found_under_each_metric_and_shuffled_ones_are_not(metric, target, written, options):
    solution = table("id,y,Usage", lambda n: f"{n},{target(n)},{'Private' if n in PRIVATE else 'Public'}")
    for shift in 0, 1:
        data = table("id,x,z", lambda n, shift=shift: f"{n},{n % 3},{written((n - 1 + shift) % 120 + 1)}")
        assert bool(leak_under(metric, solution.decode(), data.decode(), **options)) == (not shift)


def test_one_of_several_targets_is_a_leak_and_a_good_predictor_is_not():
    usage = {n: "Private" if n in PRIVATE else "Public" for n in WON}
    solution = table("id,a,b,Usage", lambda n: f"{n},{LABELS[n]},{PRICES[n]},{usage[n]}").decode()
    columns = {"options": ReadOptions(columns=(("target", "a|b"),))}
    for factor, found in (1, True), (1.01, False):
        data = table("id,guess", lambda n, factor=factor: f"{n},{PRICES[n] * factor:.0f}").decode()
        assert bool(leak_under("rmse", solution, data, **columns)) == found
