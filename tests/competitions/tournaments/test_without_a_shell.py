"""Importing in the browser, copying, the gradebook, and annulling what is left."""

import csv
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from competitions.formats.questions import imports
from competitions.formats.questions.files.tournament import read_tournament
from competitions.jobs.worker import perform_run, sweep
from competitions.models import Forecast, Run, Tournament, Upload
from competitions.sharing.logos import logo_of, set_logo
from competitions.tables.source import Source
from competitions.tournaments.copies import copy_tournament
from tests.factories import (
    CHOICE,
    board_rows,
    body_of,
    client_for,
    host_of,
    in_days,
    make_question,
    make_tournament,
    make_user,
    picture,
    played_tournament,
    refused,
    resolve,
    resolve_all,
    work,
)
from tests.pages import faults, figures, form_values, notices, says, soup_of, submit
from tests.shared import shared

pytestmark = pytest.mark.django_db

FORM = "Timestamp,Email Address,Your name,Rain?,Snow?,Comments\n"
FORM += "2020-01-31 10:00,a@example.org,Ada,90%,10%,Fun\n2020-01-31 11:00,b@example.org,Ben,30%,,\n"


@pytest.fixture
def host():
    return client_for(make_user(may_host=True))


def previewed(host, forecasts, questions=None, **reading):
    """The preview, and its address."""
    texts = {"forecasts": forecasts, "questions": questions}
    files = {name: SimpleUploadedFile(f"{name}.csv", text.encode()) for name, text in texts.items() if text}
    address = host.post("/import/", files).url + "".join(
        f"&{name}={value}" for name, value in reading.items()
    )
    return host.get(address), address


def test_a_real_google_form_goes_in_as_the_command_would_put_it(host):
    paths = [shared(f"data/google_form/{name}.csv") for name in ("responses", "questions")]
    preview, address = previewed(host, *(path.read_text() for path in paths))
    assert not Tournament.objects.exists() and "20" in figures(preview, "read")
    progress = submit(host, address, {"slug": "class", "mechanism": "womac"})
    assert soup_of(progress).select("progress") and host.get("/t/class/").status_code == 404
    work()
    assert "imported" in says(host.get(progress.redirect_chain[0][0])) and not Upload.objects.exists()
    by_command = imports.import_tournament("other", read_tournament(*paths))
    made = Tournament.objects.get(slug="class")
    assert board_rows(made, "public", "womac") == board_rows(by_command, "public", "womac") != []
    assert (made.visibility, made.entry, made.options) == ("members", "invitation", by_command.options)
    assert list(read_tournament(paths[0], None).forecasts) == list(read_tournament(*paths).forecasts)


def test_without_a_file_of_questions_the_columns_of_chances_are_the_questions(host):
    _, address = previewed(host, FORM)
    submit(host, address, {})
    work()
    stored = Forecast.objects.order_by("id").values_list("entrant__name", "question__title", "packed")
    assert list(stored) == [
        ("Ada", "Rain?", "900000"),
        ("Ada", "Snow?", "100000"),
        ("Ben", "Rain?", "300000"),
    ]


@pytest.mark.parametrize("spelt", ["9.0E-01", "+0.9", "９０％", "90\u00a0%", '"0,9"'])
def test_a_column_is_a_question_however_its_chances_are_spelt(spelt):
    files = read_tournament(Source("f.csv", f"name,Rain?,Snow?\nAda,{spelt},10%".encode()), None)
    assert [each.units for each in files.forecasts] == [(900_000,), (100_000,)]


@pytest.mark.parametrize("slip", ["CAFÉ open", "cafe\u0301 open", "café  open"])
def test_another_spelling_of_a_question_is_the_same_question(slip):
    text = f"name,question,probability\nAda,{slip},0.1\nBen,café open,0.2\nCy,café open,0.3"
    files = read_tournament(Source("f.csv", text.encode()), None)
    assert [each.title for each in files.questions] == ["café open"] and len(files.forecasts) == 3


@pytest.mark.parametrize(
    "forecasts, cause",
    [
        (FORM.replace("30%", "thirty"), "thirty"),
        ("name,mood\nAda,fine", "No column holds probabilities"),
        ("who,Rain?\nAda,0.5", "names or e-mail"),
        (FORM.replace("Snow?", "Rain?"), "same question"),
        ("name,question,probability\nAda,rain.,0.1\nBen,rain,0.2\nCy,rain,0.3", "no question “rain.”"),
    ],
)
def test_a_file_that_cannot_be_read_says_why_and_offers_no_import(host, forecasts, cause):
    preview, _ = previewed(host, forecasts)
    assert cause in notices(preview, "alert") and not soup_of(preview).select("form#settings")


def test_columns_are_mapped_by_choosing_among_the_files_own_headings(host):
    files = "Pupil,Task,Guess\nAda,a,0.9\nBen,a,0.2", "question,Answer\na,yes"
    preview, _ = previewed(host, *files)
    assert [each["value"] for each in soup_of(preview).select("details[open] [name=name] option")][1:] == [
        "Pupil",
        "Task",
        "Guess",
    ]
    _, address = previewed(host, *files, name="Pupil", question="Task", probability="Guess", outcome="Answer")
    submit(host, address, {})
    work()
    assert [name for name, *_ in board_rows(Tournament.objects.get())] == ["Ada", "Ben"]


def test_a_refusal_comes_before_the_import_and_a_preview_is_its_owners_alone(host):
    make_tournament("forecasts")
    _, address = previewed(host, FORM)
    assert faults(submit(host, address, {"slug": "forecasts"})) == {"slug": ["slug_taken"]}
    assert "gone" in says(client_for(make_user(may_host=True)).get(address, follow=True))
    values = form_values(host.get(address)) | {"slug": "free"}
    progress = host.post(address, values).url
    assert "gone" in says(host.post(address, values | {"slug": "again"}, follow=True))
    previewed(host, "another,file")
    make_tournament("free")
    perform_run(Run.objects.get().pk)
    assert "free" in notices(host.get(progress), "alert")
    assert client_for(make_user(may_host=True)).get(progress).status_code == 404


@pytest.mark.django_db(transaction=True)
def test_an_import_writes_in_short_transactions_and_a_half_finished_one_is_never_seen(monkeypatch, set_clock):
    monkeypatch.setattr(imports, "BATCH", 1)
    files, administrator = read_tournament(Source("f.csv", FORM.encode()), None), make_user(is_superuser=True)

    def look(_):
        client = client_for(administrator)
        assert not connection.in_atomic_block and Forecast.objects.exists()
        assert client.get("/t/half/").status_code == 404 and "/t/half/" not in client.get("/").text

    def fail(_):
        raise KeyboardInterrupt

    def stall(_):
        set_clock(in_days(1))
        sweep()

    with pytest.raises(KeyboardInterrupt):
        imports.import_tournament("half", files, on_stored=fail)
    with refused("abandoned"):
        imports.import_tournament("half", files, on_stored=stall)
    assert not Tournament.objects.exists() and not Forecast.objects.exists()
    imports.import_tournament("half", files, host=administrator, on_stored=look, visibility="listed")
    assert client_for().get("/t/half/").status_code == 200


def test_a_copy_has_the_rules_and_questions_with_their_times_moved_and_nothing_else():
    cup, questions, _ = played_tournament(
        closes_at=in_days(10), prizes=[100], options={"k": 0.5}, accent="#aa0000"
    )
    make_question(
        cup, shape=CHOICE, opens_at=in_days(2), closes_at=cup.closes_at - timedelta(days=1), topic="Art"
    )
    make_question(cup, draft=True)
    set_logo(cup, picture(), host=host_of(cup))
    resolve_all(questions)
    deadline = cup.closes_at + timedelta(days=100)
    new = copy_tournament(cup, host=host_of(cup), slug="next", title="Next term", closes_at=deadline)
    same = ["mechanism", "options", "prizes", "accent", "logo_digest", "visibility"]
    assert [getattr(new, name) for name in same] == [getattr(cup, name) for name in same] and logo_of(new)
    kept = ["key", "title", "kind", "options", "private", "draft", "topic"]
    assert list(new.questions.values_list(*kept)) == list(cup.questions.values_list(*kept))
    old, moved = cup.questions.get(number=5), new.questions.get(number=5)
    assert moved.opens_at - old.opens_at == moved.closes_at - old.closes_at == timedelta(days=100)
    assert new.questions.get(number=1).closes_at == deadline and not new.entrants.exists()
    assert not new.questions.filter(revealed=True).exists() and new.public_board is None

    sooner = copy_tournament(cup, host=host_of(cup), slug="sooner", title="Sooner", closes_at=in_days(3))
    assert sooner.questions.get(number=5).draft  # or it would show before the original opens
    submit(
        client_for(host_of(cup)),
        "/t/cup/host/settings/copy/",
        {"slug": "drafts", "as_drafts": "on", "closes_at": "2199-01-01T09:00"},
    )
    assert {each.draft for each in Tournament.objects.get(slug="drafts").questions.all()} == {True}


def test_without_a_deadline_a_copy_moves_its_last_close_to_the_new_one():
    cup, deadline = make_tournament(), in_days(200)
    first, last = (make_question(cup, closes_at=in_days(days)) for days in (4, 11))
    new = copy_tournament(cup, host=host_of(cup), slug="next", title="Next", closes_at=deadline)
    assert [each.closes_at for each in new.questions.all()] == [
        deadline - (last.closes_at - first.closes_at),
        deadline,
    ]


def test_the_gradebook_has_each_entrants_address_coverage_score_and_rank():
    cup, questions, entrants = played_tournament(mechanism="standard")
    resolve_all(questions)
    text = body_of(client_for(host_of(cup)).get("/t/cup/host/entrants/roster.csv")).lstrip("\ufeff")
    rows = list(csv.DictReader(text.splitlines()))
    assert [(row["forecaster"], int(row["rank"]), float(row["score"])) for row in rows] == board_rows(
        cup, "private"
    )
    assert [(row["email"], float(row["coverage"])) for row in rows] == [
        (each.user.email, 1) for each in entrants
    ]


def test_the_remaining_questions_are_annulled_in_one_step_but_not_from_a_stale_page():
    cup, questions, _ = played_tournament(closes_at=in_days(1))
    make_question(cup, draft=True)
    resolve(questions[3], 1, known_at="hosts_only")
    host, page = client_for(host_of(cup)), "/t/cup/host/questions/annul/"
    stale = form_values(host.get(page)) | {"reason": "Term ended"}
    resolve(questions[0], 1)
    assert faults(host.post(page, stale)) == {"__all__": ["changed"]}
    assert faults(submit(host, page, {})) == {"reason": ["required"]}
    submit(host, page, {"reason": "Term ended"})
    endings = cup.questions.values_list("resolution__annulled", flat=True)
    assert (
        list(endings) == [False, True, True, None, None] and cup.audit_log.filter(action="annul").count() == 2
    )
