"""Data files in storage: sent in pieces, checked in a run, fetched in ranges, and deleted."""

import errno
import gzip
import io
import json
import os
import random
import shutil
import tarfile
from datetime import timedelta
from urllib.request import Request, urlopen

import pandas as pd
import pytest
import requests
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone
from playwright.sync_api import expect

from competitions.core import limits, storage
from competitions.core.errors import Unavailable
from competitions.formats.submissions import data_checks
from competitions.formats.submissions.rounds import release_round
from competitions.jobs.worker import perform_run, sweep
from competitions.models import DataFile, DataPiece, Run
from competitions.people.tokens import create_token
from competitions.tables import archives, json_tables
from competitions.tournaments.settings import delete_tournament
from config.data_backups import LISTING, restore_data_files, save_data_files
from tests.browser import said, sign_in
from tests.factories import client_for, host_of, make_entrant, picture, work
from tests.pages import says
from tests.publishing import publish
from tests.s3 import s3  # noqa: F401
from tests.system.site import ROOT

from .test_data_files import ANSWERS, LABELLED, PRIVATE, WON, add, table, zipped
from .worlds import API, CSV, make_test_set, pass_deadline, set_solution

pytestmark = pytest.mark.django_db

PIECE = 1000
DATA = table("id,hours", lambda n: f"{n},{n % 7}", range(1, 500))
CONSOLE = "/t/cup/host/test-set/"


@pytest.fixture
def folder(settings, tmp_path):
    settings.BRIERPATCH = settings.BRIERPATCH | {"DATA_STORAGE": tmp_path / "files"}
    return tmp_path / "files"


@pytest.fixture
def cup(folder, monkeypatch):
    monkeypatch.setattr(limits, "LEAST_PIECE_BYTES", PIECE)
    return make_test_set(solution=ANSWERS.decode())


@pytest.fixture
def host(cup):
    return client_for(host_of(cup))


@pytest.fixture
def ada(cup):
    return client_for(make_entrant(cup).user)


def begin(client, size, name="train.csv", **more):
    return client.post(API + "uploads/", {"name": name, "size": size} | more, content_type="application/json")


def put(client, file, offset, data):
    return client.put(f"{API}uploads/{file['id']}/?offset={offset}", data, **CSV)


def upload(client, data, name="train.csv", piece=PIECE):
    file = begin(client, len(data), name).json()
    while (at := file["received"]) < len(data):
        file = put(client, file, at, data[at : at + piece]).json()
    return file


def checked(client, file):
    work(Run.Kind.DATA_FILE)
    return client.get(f"{API}uploads/{file['id']}/").json()


def fetch(client, file, **headers):
    return client.get(f"{API}files/{file['id']}/", headers=headers)


def listed(client):
    return [each["id"] for each in client.get(API + "files/").json()["results"]]


def stored(folder):
    return sorted(each.read_bytes() for each in folder.iterdir())


def test_an_upload_carries_on_where_it_stopped_and_is_hidden_until_it_has_passed(cup, host, ada, folder):
    file = begin(host, len(DATA), version="Monday").json()
    for _ in range(2):  # the first answer was lost
        assert put(host, file, 0, DATA[:PIECE]).json()["received"] == PIECE
    assert put(host, file, 2 * PIECE, DATA[2 * PIECE :]).json()["code"] == "wrong_offset"
    for bad in b"short", DATA:
        assert put(host, file, PIECE, bad).json()["code"] == "bad_piece"
    assert fetch(host, file).json()["code"] == "unfinished" and says(host.get(CONSOLE))["uploading"]
    again = begin(host, len(DATA), version="Monday").json()
    assert (again["id"], again["received"]) == (file["id"], PIECE)
    assert put(host, file, PIECE, DATA[PIECE:]).json()["state"] == "checking"
    assert listed(ada) == [] and fetch(ada, file).status_code == 404
    assert "train.csv" not in ada.get("/t/cup/").text and says(host.get(CONSOLE))["checking"]
    assert checked(host, file)["state"] == "ready"
    assert fetch(ada, file).getvalue() == DATA and stored(folder) == [DATA]
    assert folder.stat().st_mode & 0o077 == 0
    logged = cup.audit_log.filter(action__contains="data").order_by("pk").values_list("action", flat=True)
    assert list(logged) == ["begin data upload", "add data file"]


@pytest.mark.parametrize("version", [{}, {"version": "Tuesday"}])
def test_another_file_of_the_same_name_and_size_starts_afresh(host, version):
    first = begin(host, len(DATA), **({"version": "Monday"} if version else {})).json()
    put(host, first, 0, DATA[:PIECE])
    assert begin(host, len(DATA), **version).json()["received"] == 0
    assert put(host, first, PIECE, DATA[PIECE:]).status_code == 404


def test_only_a_host_stores_anything_and_only_up_to_the_cap(host, ada, folder, settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"DATA_FILE_MEGABYTES": 1}
    file = begin(host, limits.MEGABYTE).json()
    for client in ada, client_for():
        assert {begin(client, 5).status_code, put(client, file, 0, DATA).status_code} <= {401, 403}
    assert begin(host, limits.MEGABYTE + 1).json()["code"] == "too_large"
    assert begin(host, 5, "../up").json()["code"] == "bad_name"
    assert not folder.exists()


@pytest.mark.parametrize(
    ("asked", "status", "part"),
    [
        ("bytes=10-19", 206, slice(10, 20)),
        ("bytes=2000-", 206, slice(2000, None)),
        ("bytes=-5", 206, slice(-5, None)),
        ("bytes=0-99999999", 206, slice(None)),
        (f"bytes={len(DATA)}-", 416, slice(0)),
        ("bytes=-0", 416, slice(0)),
        *((ignored, 200, slice(None)) for ignored in ("bytes=9-3", "bytes=0-1,5-6", "bytes=-", "lines=1-2")),
    ],
)
def test_a_range_is_served(cup, ada, asked, status, part):
    got = fetch(ada, add(cup, DATA), Range=asked)
    assert (got.status_code, got.getvalue()) == (status, DATA[part])
    if status == 206:
        first, stop, _ = part.indices(len(DATA))
        assert got["Content-Range"] == f"bytes {first}-{stop - 1}/{len(DATA)}"
        assert got["Content-Length"] == str(stop - first)


def test_a_download_resumes_only_from_the_same_file_and_a_lost_one_is_an_error(cup, ada, folder):
    file = add(cup, DATA)
    about = ada.head(f"/t/cup/data/{file['id']}/")
    assert (about["Content-Length"], about["Accept-Ranges"]) == (str(len(DATA)), "bytes")
    for tag, data in (about["ETag"], DATA[5:]), ('"other"', DATA):
        assert fetch(ada, file, **{"Range": "bytes=5-", "If-Range": tag}).getvalue() == data
    next(folder.iterdir()).write_bytes(DATA[:9])
    assert fetch(ada, file).json()["code"] == "file_missing"


def test_the_file_in_use_stays_until_its_replacement_has_passed(cup, host, ada, folder):
    old = add(cup, b"id\n1", "train.csv")
    refused = checked(host, upload(host, LABELLED))
    assert refused["state"] == "refused" and "private ids" in refused["problem"]
    assert listed(ada) == [old["id"]] and says(host.get(CONSOLE))["refused"]
    new = checked(host, upload(host, DATA))
    assert listed(ada) == listed(host) == [new["id"]]
    sweep()
    assert stored(folder) == [DATA]


def test_a_later_solution_hides_large_files_until_they_have_passed_again(cup, host, ada, monkeypatch):
    monkeypatch.setattr(limits, "SEARCHED_AT_ONCE_BYTES", 2000)
    other = {n: random.Random(n).randrange(2) for n in WON}
    small = add(cup, b"id\n1", "a")
    honest, leak = (
        add(cup, DATA, "b"),
        add(cup, table("id,won,x", lambda n: f"{n},{other[n]},{'x' * 20}"), "c"),
    )
    assert (small["state"], leak["state"], checked(host, leak)["state"]) == ("ready", "checking", "ready")
    solution = table("id,won,Usage", lambda n: f"{n},{other[n]},{'Private' if n in PRIVATE else 'Public'}")
    host.put(API + "solution/?preview=true", solution, **CSV)
    assert len(listed(ada)) == 3
    host.put(API + "solution/", solution, **CSV)
    assert listed(ada) == [small["id"]]
    assert checked(host, leak)["state"] == "refused"
    assert listed(ada) == [small["id"], honest["id"]]


def test_a_solution_that_arrives_during_a_check_is_searched_for_too(cup, host, monkeypatch):
    host.put(API + "solution/", "id,won,Usage\n900,1,Public\n901,0,Private", **CSV)
    file, search = upload(host, LABELLED), data_checks.search_whole

    def overtaken(*arguments):
        monkeypatch.setattr(data_checks, "search_whole", search)
        assert host.put(API + "solution/", ANSWERS, **CSV).status_code == 200
        return search(*arguments)

    monkeypatch.setattr(data_checks, "search_whole", overtaken)
    assert checked(host, file)["state"] == "refused"


def test_a_long_check_makes_way_for_other_runs(cup, host, monkeypatch):
    monkeypatch.setattr(data_checks, "PAUSE_EVERY_SECONDS", 0)
    upload(host, DATA)
    other = Run.objects.create(kind=Run.Kind.REVIEW, tournament=cup)
    work(Run.Kind.DATA_FILE)
    other.refresh_from_db()
    assert not other.unfinished


def test_a_file_may_hold_the_targets_of_a_released_round_but_not_of_the_next(folder, set_clock):
    def games(played):
        return table("id,won,Usage", lambda n: f"{n},{WON[n] if n <= played else ''},Private").decode()

    cup, results = make_test_set(solution=games(0), targets_in_rounds=True), LABELLED.split(b"\n61,")[0]
    pass_deadline(cup, set_clock, opening=False)
    set_solution(cup, games(60))
    assert add(cup, results)["code"] == "is_a_solution"
    release_round(cup, host=host_of(cup))
    assert add(cup, results)["state"] == "ready"
    set_solution(cup, games(120))
    assert add(cup, LABELLED)["code"] == "is_a_solution"


def test_the_search_follows_the_metric_and_outlasts_a_result_that_keeps_targets_secret(folder, set_clock):
    cup = make_test_set(solution=ANSWERS.decode(), metric="auc", mechanism="standard", secret_targets=True)
    predicted = table("id,won", lambda n: f"{n},0.{n}").decode()
    client_for(make_entrant(cup).user).post(API + "submissions/", predicted, **CSV)
    pass_deadline(cup, set_clock)
    publish(cup)
    assert add(cup, LABELLED)["code"] == "is_a_solution" and add(cup, DATA)["state"] == "ready"


def padded(leaking):
    """Long training data, and then the test rows."""
    rows = [(n, n % 5, n % 2) for n in range(1000, 9000)] + [(n, n % 5, WON[n] * leaking) for n in WON]
    return pd.DataFrame(rows, columns=["id", "x", "won"])


def tar_of(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


PACKINGS = {
    "CSV": lambda frame: frame.to_csv(index=False).encode(),
    "UTF-16": lambda frame: frame.to_csv(index=False, sep="\t").encode("utf-16"),
    "two delimiters": lambda frame: gzip.compress(frame.assign(**{"a,b": "1,5"}).to_csv(sep=";").encode()),
    "a JSON list": lambda frame: frame.to_json(orient="records", indent=1).encode(),
    "JSON Lines": lambda frame: frame.to_json(orient="records", lines=True).encode(),
    "JSON Lines of lists": lambda frame: "\n".join(map(json.dumps, frame.values.tolist())).encode(),
    "Parquet in a zip in a tar": lambda frame: tar_of(
        {"1.jpg": picture(), "a.zip": zipped({"b.parquet": frame.to_parquet(row_group_size=3000)})}
    ),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_leak_is_found_at_the_end_of_a_file_that_is_never_held_whole(host, packing, monkeypatch):
    monkeypatch.setattr(archives, "HEAD_BYTES", 5000)
    monkeypatch.setattr(storage, "CHUNK_BYTES", 5000)
    monkeypatch.setattr(json_tables, "HELD_BYTES", 5000)
    monkeypatch.setattr(json_tables, "RECORD_CHARACTERS", 500)
    for leaking, state in (True, "refused"), (False, "ready"):
        file = checked(host, upload(host, PACKINGS[packing](padded(leaking)), piece=200_000))
        assert (file["state"], file["unread"]) == (state, [])


def test_a_full_disk_is_a_clear_error_and_loses_nothing(cup, host, ada, folder, monkeypatch, set_clock):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    old, file = add(cup, b"id\n1", "train.csv"), begin(host, len(DATA)).json()
    put(host, file, 0, DATA[:PIECE])
    with monkeypatch.context() as disk:
        disk.setattr(storage, "SPARE_BYTES", 2**60)
        assert begin(host, 5, "other").status_code == 507
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        assert put(host, file, PIECE, DATA[PIECE:]).json()["code"] == "no_room"
        assert add(cup, b"id\n2", "train.csv")["code"] == "no_room"
    assert stored(folder) == sorted([b"id\n1", DATA[:PIECE]])
    put(host, file, PIECE, DATA[PIECE:])
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        perform_run(Run.objects.get(kind=Run.Kind.DATA_FILE).pk)
    assert "no room" in says(host.get(CONSOLE))["checking"] and fetch(ada, old).getvalue() == b"id\n1"
    set_clock(timezone.now() + timedelta(minutes=2))
    assert checked(host, file)["problem"] == "" and fetch(ada, file).getvalue() == DATA


def test_what_is_deleted_or_abandoned_leaves_the_storage(
    cup, host, folder, set_clock, django_capture_on_commit_callbacks
):
    kept, deleted = add(cup, b"kept", "a"), add(cup, b"deleted", "b")
    put(host, begin(host, len(DATA)).json(), 0, DATA[:PIECE])
    (folder / "not-ours").write_bytes(b"theirs")
    crashed = DataPiece.objects.create(key="0" * 32, kept_until=timezone.now() + timedelta(days=1))
    (folder / crashed.key).write_bytes(b"half")
    with django_capture_on_commit_callbacks(execute=True):
        host.delete(f"{API}files/{deleted['id']}/")
    assert stored(folder) == [b"half", DATA[:PIECE], b"kept", b"theirs"]
    set_clock(timezone.now() + timedelta(hours=25))
    sweep()
    assert stored(folder) == [b"kept", b"theirs"] and listed(host) == [kept["id"]]
    with django_capture_on_commit_callbacks(execute=True):
        delete_tournament(cup, host=host_of(cup))
    assert stored(folder) == [b"theirs"] and not DataPiece.objects.exists()


def test_the_command_adds_a_file_and_refuses_a_leak(cup, ada, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SEARCHED_AT_ONCE_BYTES", 10)
    path = tmp_path / "train.csv"
    path.write_bytes(DATA)
    call_command("add_data_file", "cup", path, stdout=io.StringIO())
    path.write_bytes(LABELLED)
    for slug, given, error in ("cup", path, "private ids"), ("cup", tmp_path, "zip"), ("no", path, "no test"):
        with pytest.raises(CommandError, match=error):
            call_command("add_data_file", slug, given)
    assert fetch(ada, vars(cup.data_files.get(name="train.csv"))).getvalue() == DATA


def backed_up():
    with connection.cursor() as cursor:
        warnings = save_data_files(list(cursor.execute(LISTING)), tar := io.BytesIO())
    return tar.getvalue(), warnings


def test_a_backup_puts_back_what_is_lost_and_a_damaged_one_says_so(cup, ada, folder):
    file = add(cup, DATA, "train.csv")
    tar, _ = backed_up()
    shutil.rmtree(folder)
    assert "train.csv" in backed_up()[1][0]
    for cut in 2000, 512 + -(-len(DATA) // 512) * 512:
        with pytest.raises(tarfile.ReadError):
            restore_data_files(io.BytesIO(tar[:cut]))
        assert stored(folder) in ([], [DATA])
    shutil.rmtree(folder)
    assert [restore_data_files(io.BytesIO(tar)) for _ in range(2)] == [1, 0]
    assert fetch(ada, file).getvalue() == DATA


@pytest.mark.heavy
@pytest.mark.either_database
def test_on_s3_files_are_private_and_come_by_a_signed_link(cup, host, ada, s3, settings):  # noqa: F811
    settings.AWS_DEFAULT_ACL, settings.AWS_QUERYSTRING_AUTH = "public-read", False  # for a project's pictures
    sent, events = set(), storage._storage().connection.meta.client.meta.events
    events.register("before-send.s3", lambda request, **_: sent.update(request.headers))
    file = checked(host, upload(host, DATA, "é.csv"))
    assert checked(host, upload(host, LABELLED, "leak"))["state"] == "refused"
    link = fetch(ada, file)["Location"]
    assert link.startswith(os.environ["AWS_ENDPOINT_URL"]) and "X-Amz-Signature" in link
    with urlopen(Request(link, headers={"Range": "bytes=5-"})) as answer:
        assert answer.read() == DATA[5:] and answer.headers["Content-Disposition"].startswith("attachment")
    assert "Authorization" in sent and "x-amz-acl" not in sent
    tar, _ = backed_up()
    s3.objects.delete()
    assert restore_data_files(io.BytesIO(tar)) == 2
    assert add(cup, DATA, "small")["state"] == "ready"
    DataFile.objects.exclude(pk=file["id"]).delete()
    sweep()
    assert [(each.key[:5], each.size) for each in s3.objects.all()] == [("site/", len(DATA))]
    s3.objects.delete()
    s3.delete()
    assert add(cup, DATA, "small")["code"] == "storage_unavailable"


@pytest.mark.either_database
@pytest.mark.django_db(transaction=True)
def test_a_browser_survives_a_dropped_connection_and_a_reload(live_server, new_page, cup, tmp_path):
    path, offsets = tmp_path / "photo.jpg", []
    path.write_bytes(picture() + random.Random(0).randbytes(2 * limits.PIECE_BYTES))

    def unreliable(route):
        offsets.append(int(route.request.url.rpartition("=")[2]) // limits.PIECE_BYTES)
        route.abort() if len(offsets) == 2 or (offsets[-1] == 2 and not reloaded) else route.continue_()

    page, reloaded = new_page(viewport={"width": 375, "height": 700}), False
    page.route("**/uploads/*/?offset=*", unreliable)
    page.on("dialog", lambda dialog: dialog.accept())
    sign_in(page, host_of(cup), live_server)
    page.goto(live_server.url + CONSOLE)
    page.set_input_files("#data_file", path)
    with page.expect_request(f"**/?offset={2 * limits.PIECE_BYTES}"):
        page.get_by_role("button", name="Add the file").dblclick()
    expect(said(page, "upload")).to_contain_text("dropped")
    assert 0.9 < page.locator("progress").evaluate("bar => bar.position") < 1
    page.reload()
    expect(said(page, "uploading")).to_be_visible()
    reloaded = True
    page.set_input_files("#data_file", path)
    page.get_by_role("button", name="Add the file").click()
    expect(said(page, "checking")).to_be_visible(timeout=60_000)
    assert offsets[:3] == [0, 1, 1] and set(offsets[3:]) == {2}
    work(Run.Kind.DATA_FILE)
    with page.expect_download() as download:
        page.get_by_role("link", name="photo.jpg").click()
    assert download.value.path().read_bytes() == path.read_bytes()


@pytest.mark.either_database
@pytest.mark.django_db(transaction=True)
def test_the_manuals_program_uploads_a_file(live_server, cup, ada, tmp_path):
    section = (ROOT / "docs/api.md").read_text().partition("## Large data files")[2]
    exec(section.partition("```python")[2].partition("```")[0].replace("8 * 2**20", str(PIECE)), code := {})
    (tmp_path / "train.csv").write_bytes(DATA)
    with requests.Session() as session:
        session.trust_env = False
        session.headers["Authorization"] = f"Bearer {create_token(host_of(cup), 'Uploads')}"
        file = code["upload"](session, live_server.url + API, tmp_path / "train.csv")
    work(Run.Kind.DATA_FILE)
    assert fetch(ada, file).getvalue() == DATA


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_disk_that_fails_in_a_search_is_never_taken_for_a_damaged_file(packing):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell() > 4000:
                raise OSError(errno.EIO, "Input/output error")
            return super().read(size)

    for data in PACKINGS[packing](padded(True)), padded(True).to_parquet():
        with pytest.raises(Unavailable):
            [list(rows) for _, rows in archives.Unpacker(10**8, 1).tables("data", Failing(data))]
