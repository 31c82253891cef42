import csv
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from competitions.formats.submissions.solutions import stated_shape
from competitions.people.own_data import erase_traces
from tests.competitions.api.calls import Caller, T
from tests.factories import body_of, client_for, host_of, make_entrant, work
from tests.pages import faults, text_of

from .worlds import API, CSV, add_bar, csv_rows, make_test_set, pass_deadline, predictions, send

pytestmark = pytest.mark.django_db

FILE = predictions(1, 0, 1, 0).encode()
IDS = ["=1+1", "-7", "@x", "007", "'+a"]  # the last is ignored


def upload():
    return SimpleUploadedFile("mine.csv", FILE)


def test_a_description_is_for_the_entrant_and_the_hosts_and_goes_with_erasure():
    cup = make_test_set()
    ada, ben = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    api, page, host = Caller(ada.user), client_for(ada.user), client_for(host_of(cup))
    page.post("/t/cup/submit/", {"file": upload(), "description": "Forest"})
    api.client.post(f"{API}submissions/", {"file": upload(), "description": "=Boosted"})
    api.ok("POST", f"{T}submissions/?description=Linear", FILE, **CSV)
    too_long = {"description": "x" * 501}
    assert faults(page.post("/t/cup/submit/", {"file": upload()} | too_long)) == {
        "description": ["max_length"]
    }
    assert api.client.post(f"{API}submissions/", {"file": upload()} | too_long).status_code == 400
    work()
    assert api.listed(f"{T}submissions/", "description") == ["Linear", "=Boosted", "Forest"]
    assert all(
        "Forest" in text_of(each)
        for each in (page.get("/t/cup/submit/"), host.get("/t/cup/host/submissions/"))
    )
    assert "Forest" not in text_of(client_for(ben.user).get("/t/cup/leaderboard/1/"))
    assert csv_rows(host.get("/t/cup/host/submissions/log.csv"))[1]["description"] == "'=Boosted"
    erase_traces(ada.user)
    assert set(ada.submissions.values_list("description", flat=True)) == {""}


def test_the_log_has_every_submission_and_no_private_score_and_downloads_are_audited(set_clock):
    cup = make_test_set(late_submissions=True)
    ada, ben, host = make_entrant(cup, "Ada"), make_entrant(cup, "Ben"), Caller(host_of(cup))
    send(ada, 1, 0, 0.5, 0.5), send(ada, 1, 1, 0.5, 0.5)
    assert host.send("GET", f"{T}submission-log/1/2.csv").status_code == 200
    assert host.send("GET", f"{T}submission-log/2/1.csv").status_code == 404
    pass_deadline(cup, set_clock)
    send(ben, 0, 1, 0.5, 0.5)
    rows = host.get(f"{T}submission-log/")["results"]
    assert [
        (row["forecaster"], row["number"], row["public_score"], row["final"], row["late"]) for row in rows
    ] == [
        ("Ben", 1, 1, False, True),
        ("Ada", 2, 0.5, False, False),
        ("Ada", 1, 0, True, False),
    ]
    assert not [value for row in rows for value in row.values() if value == 0.25]
    assert host.listed(f"{T}submission-log/?search=ben", "entrant") == [2]
    assert "Downloaded a submission: Ada" in text_of(client_for(host_of(cup)).get("/t/cup/host/audit/"))


def test_a_baselines_file_comes_back_to_a_host():
    cup = make_test_set()
    baseline = add_bar(cup, "Bar", 0.1, 0.2, 0.3, 0.4)
    rows = csv_rows(client_for(host_of(cup)).get(f"/t/cup/host/baselines/{baseline.pk}.csv"))
    assert [row["won"] for row in rows] == ["0.1", "0.2", "0.3", "0.4", "0.5"]


@pytest.mark.parametrize(
    ("metric", "shape", "targets", "headings", "given"),
    [
        ("brier", None, "1 0 1 0", "y", "0.1234567 1e-7 1 0.3333333"),
        ("brier", ("", "-3", "4"), "1 0 1 0", "y", "-2.9999 0.1234567891 3.14159265 4"),
        ("brier", ("=a|b|c", "", ""), "=a b c b", "=a,b,c", ".333,.333,.333 1,0,0 .2,.3,.5 0,0,1"),
        ("log_loss", None, "1 0 1 0", "y", "1e-300 0.30000000000000004 1 0"),
        ("log_loss", ("=a|b|c", "", ""), "=a b c b", "=a,b,c", ".333,.333,.333 1,0,0 .2,.3,.5 0,0,1"),
        ("auc", None, "1 0 1 0", "y", "-1.5e-300 1.7e308 -1.234 1e16"),
        ("accuracy", ("=a|-1|+c", "", ""), "=a -1 +c -1", "y", "+c =a -1 =a"),
        ("f1", None, "1 0 1 0", "y", "True 0 1.0 0"),
        ("kappa", None, "-1 2 0 1", "y", "2 -1 0 1"),
        ("rmse", None, "1.5 -2 3 4", "y", "-1.234 2.500 44463.123456789012 1.250"),
    ],
)
def test_a_download_has_no_formula_and_reads_back_to_the_same_predictions(
    metric, shape, targets, headings, given
):
    usages = ["Public", "Public", "Private", "Private", "Ignored"]
    lines = zip(IDS, [*targets.split(), ""], usages, strict=True)
    solution = "id,y,Usage\n" + "".join(",".join(line) + "\n" for line in lines)
    cup = make_test_set(
        solution=solution, metric=metric, mechanism="standard", shape=shape and stated_shape(*shape, metric)
    )
    ada = make_entrant(cup)
    values = zip(IDS, [*given.split(), given.split()[0]], strict=True)
    file = f"id,{headings}\n" + "".join(f"{name},{value}\n" for name, value in values)
    Caller(ada.user).ok("POST", f"{T}submissions/", file.encode(), **CSV)
    download = body_of(client_for(host_of(cup)).get("/t/cup/host/submissions/1/1.csv"))
    for cell in (cell for row in csv.reader(download.splitlines()) for cell in row):
        assert cell[0] not in "=+@" and (cell[0] != "-" or Decimal(cell) < 0)
    Caller(ada.user).ok("POST", f"{T}submissions/", download.encode(), **CSV)
    first, second = ada.submissions.all()
    assert (bytes(first.data), first.public_loss) == (bytes(second.data), second.public_loss)
