import io
import json
import subprocess

import pytest
from django.core.management import CommandError, call_command

from competitions.formats.questions.exports import CHECKOUT, score_commands, score_flags
from competitions.formats.questions.resolutions import annul_question
from competitions.models import Entrant, Forecast, Tournament
from competitions.people.entrants import disqualify_entrant
from competitions.people.entry import claim_entry
from tests.demo import create_demo
from tests.factories import (
    CHOICE,
    NUMERIC,
    board_rows,
    body_of,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    played_tournament,
    refused,
    resolve,
    resolve_all,
)
from tests.pages import says
from tests.shared import shared

pytestmark = pytest.mark.django_db


def run(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


def imported(slug, *arguments):
    run("import_tournament", slug, *arguments)
    return Tournament.objects.get(slug=slug)


def scored(*arguments):
    entries = json.loads(run("score", *arguments, "--format", "json"))["entries"]
    return [(entry["forecaster"], entry["rank"], entry["score"]) for entry in entries]


def exported(tournament, folder):
    client = client_for(make_user(is_superuser=True))
    paths = [folder / f"{table}.csv" for table in ("forecasts", "questions")]
    for path in paths:
        path.write_text(
            body_of(client.get(f"/t/{tournament.slug}/host/export/{path.name}")), encoding="utf-8", newline=""
        )
    return paths


def written(folder, forecasts, questions="question,outcome\nq1,1\nq2,\n"):
    (folder / "f.csv").write_text(forecasts)
    (folder / "q.csv").write_text(questions)
    return folder / "f.csv", folder / "q.csv"


@pytest.mark.parametrize("folder", ["gjp2011", "groceries"])
def test_real_files_import_and_export_to_the_scores_that_score_gives(folder, tmp_path):
    files = [shared(f"data/{folder}/{name}.csv") for name in ("forecasts", "questions")]
    tournament = imported("real", *files)
    rows = sorted(board_rows(tournament, "public", "blend"))
    assert tournament.mechanism == "blend"
    assert rows == sorted(scored(*files)) == sorted(scored(*exported(tournament, tmp_path)))


def test_a_google_form_imports_as_it_is_and_its_addresses_stay_with_hosts():
    tournament = imported(
        "form",
        shared("data/google_form/responses.csv"),
        shared("data/google_form/questions.csv"),
        "--visibility=listed",
    )
    assert len(board_rows(tournament, "public", "womac")) == 25
    board = body_of(client_for().get("/t/form/leaderboard/"))
    assert "Entrant 2" in board and "example.com" not in board
    assert "person01@example.com" in body_of(
        client_for(make_user(is_superuser=True)).get("/t/form/host/entrants/")
    )


def test_an_export_reimports_to_the_same_names_and_scores(tmp_path, set_clock):
    tournament = make_tournament(closes_at=in_days(10), options={"k": 0.5, "missed": "field"})
    host = host_of(tournament)
    binary = make_question(tournament, key="=1+1", title='+"Quoted", with; marks')
    colour, amount = (
        make_question(tournament, shape=CHOICE, private=True),
        make_question(tournament, shape=NUMERIC),
    )
    annulled = make_question(tournament)
    make_question(tournament, draft=True)
    names = ["=HYPERLINK(1)", "'quoted", "-5", "Zoë, Jr.", "007", "Cheat", "Bot"]
    entrants = [make_entrant(tournament, name, is_bot=name == "Bot") for name in names]
    set_clock(in_days(-3))
    for index, entrant in enumerate(entrants):
        forecast(entrant, binary, index / 7)
        forecast(entrant, colour, *([1 / 3] * 3 if index % 2 else [index / 10, 1 - index / 10, 0]))
        if index:
            forecast(entrant, amount, -20.125 * index / 3)
    known_at = in_days(1)
    set_clock(known_at)
    forecast(entrants[0], binary, 1)  # too late, as it turns out
    forecast(entrants[1], colour, 0, 0, 1)
    set_clock(in_days(1))
    resolve(binary, 1, known_at=known_at)
    resolve(colour, "Blue")
    resolve(amount, -7.5)
    annul_question(annulled, host=host, reason="Unclear")
    disqualify_entrant(entrants[5], host=host, reason="Copied")

    files, flags = exported(tournament, tmp_path), score_flags(tournament)
    cells = [
        cell.strip('"')
        for path in files
        for line in path.read_text().splitlines()
        for cell in line.split(",")
    ]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]
    ranked = sorted(row for row in board_rows(tournament, "private", "womac") if row[0] != "Bot")
    assert len(ranked) == 5
    assert sorted(scored(*files, *flags)) == ranked
    copy = imported("copy", *files, *flags)
    assert sorted(board_rows(copy, "private", "womac")) == ranked
    assert copy.questions.first().title == binary.title
    unranked = body_of(client_for(host).get("/t/cup/host/export/unranked.csv"))
    assert {line.split(",")[0] for line in unranked.splitlines()[1:]} == {"Cheat", "Bot"}


def test_an_untimed_import_counts_under_any_cutoff_and_exports_beside_its_update(tmp_path):
    forecasts = "forecaster,question,probability\nAda,q1,1\nAda,q2,0.5\n"
    questions = f"question,outcome,closes_at\nq1,1,\nq2,,{in_days(5)}\n"
    tournament = imported("old", *written(tmp_path, forecasts, questions))
    tournament.hosts.create(user=make_user())
    ada, second = Entrant.objects.get(), tournament.questions.get(key="q2")
    claim_entry(ada, make_user())
    forecast(ada, second, 1)
    resolve(second, 1, known_at=in_days(-400))
    assert board_rows(tournament) == [("Ada", 1, 0.125)]
    assert scored(*exported(tournament, tmp_path), "--mechanism", "standard") == [("Ada", 1, 0.125)]


@pytest.mark.parametrize(
    ("slug", "rows", "message"),
    [
        ("new", "Ada,q1,0.5,\nAda,q2,NaN,\n", r"f\.csv, line 3, column “probability”"),
        ("new", "Ada,q1,0.5,2999-01-01\n", "in the future"),
        ("new", "Ada,q1,0.5,25-03-21 10:00\n", "--date-order ymd"),
        ("not a slug", "Ada,q1,0.5,\n", "slug"),
        ("cup", "Ada,q1,0.5,\n", "already a tournament"),
    ],
)
def test_a_bad_import_says_why_and_saves_nothing(tmp_path, slug, rows, message):
    make_tournament()
    with pytest.raises(CommandError, match=message):
        imported(slug, *written(tmp_path, f"forecaster,question,probability,made_at\n{rows}"))
    assert (Tournament.objects.count(), Forecast.objects.count()) == (1, 0)


def test_the_demo_says_that_it_is_simulated_and_has_open_questions():
    demo = create_demo()
    assert len(board_rows(demo, "public", "womac")) == 40
    page = client_for().get("/t/demo/")
    assert "Simulated" in says(page)["simulated"] and page.context["statuses"]["open"]
    assert demo.title in body_of(client_for().get("/"))


@pytest.mark.parametrize(("flags", "seen"), [([], False), (["--visibility=unlisted"], True)])
def test_an_import_is_for_members_only_unless_asked(tmp_path, flags, seen):
    imported("class", *written(tmp_path, "name,q1\nAda,1\n"), *flags)
    assert (client_for().get("/t/class/leaderboard/").status_code == 200) is seen


def test_whoever_claims_an_imported_entry_can_answer_only_what_is_still_to_close(tmp_path):
    later = in_days(5)
    questions = f"question,outcome,private,closes_at\nendless,,,\nknown,1,yes,{later}\nopen,,,{later}\n"
    tournament = imported("old", *written(tmp_path, "name,endless\nAda,1\n", questions))
    ada = Entrant.objects.get()
    claim_entry(ada, make_user())
    for key in ("endless", "known"):
        with refused("closed"):
            forecast(ada, tournament.questions.get(key=key), 0.5)
    assert len(forecast(ada, tournament.questions.get(key="open"), 0.5).answers) == 1


def test_a_close_that_is_still_to_come_needs_its_time(tmp_path):
    files = written(tmp_path, "name,q1\nAda,1\n", f"question,closes_at\nq1,{in_days(5):%Y-%m-%d}\n")
    with pytest.raises(CommandError, match="--date-alone end"):
        imported("new", *files)


@pytest.mark.parametrize("command", [["score", "--mechanism=standard"], ["import_tournament", "sparse"]])
@pytest.mark.parametrize(("bob", "warned"), [(8, True), (4, False)])
def test_a_lead_that_rests_on_misses_and_an_outcome_out_of_range_are_pointed_out(
    tmp_path, command, bob, warned
):
    forecasts = f"forecaster,a,b,c,d\nAnn,5,5,,\nBob,{bob},{bob},{bob},{bob}\n"
    questions = "question,outcome,lower,upper\na,4,0,20\nb,4,0,20\nc,4,0,20\nd,4,0,20\ne,-999,0,20\n"
    notes = io.StringIO()
    files = map(str, written(tmp_path, forecasts, questions))
    call_command(*command, *files, stdout=io.StringIO(), stderr=notes)
    facts = ("40.0%", "“Bob” under --missed neutral", "“Ann” under --missed field")
    assert [fact in notes.getvalue() for fact in facts] == [warned] * 3
    assert "-999, is outside its range of 0 to 20. It is scored as 0." in notes.getvalue()


def test_the_printed_commands_run_and_give_the_sites_boards(tmp_path):
    tournament, questions, _ = played_tournament(final_scope="private", options={"k": 0.5})
    resolve_all(questions)
    for path in exported(tournament, tmp_path):
        path.rename(tmp_path / f"cup-{path.name}")
    for name in ("manage.py", ".venv"):
        (tmp_path / name).symlink_to(CHECKOUT / name)
    rankings = []
    boards = [("private", "standard"), ("public", "womac")]  # One question is too few for WOMAC.
    for board, (_, command) in zip(boards, score_commands(tournament), strict=True):
        done = subprocess.run(f"{command} --format json", shell=True, cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stderr
        entries = json.loads(done.stdout)["entries"]
        rankings.append([(entry["forecaster"], entry["rank"], entry["score"]) for entry in entries])
        assert rankings[-1] == board_rows(tournament, *board)
    assert rankings[0] != rankings[1]


def test_outside_a_checkout_the_printed_command_is_the_installed_one(tmp_path, monkeypatch):
    monkeypatch.setattr("competitions.formats.questions.exports.CHECKOUT", tmp_path)
    ((_, command),) = score_commands(make_tournament())
    assert command.startswith("brierpatch score cup-forecasts.csv cup-questions.csv --mechanism womac")


def test_an_outcome_that_only_hosts_know_is_exported_and_still_waits_for_the_close(tmp_path):
    cup, questions, entrants = played_tournament(mechanism="standard", closes_at=in_days(1))
    amount = make_question(cup, shape=NUMERIC, private=True)
    forecast(entrants[0], amount, 3)
    resolve_all(questions[:3])
    resolve(questions[3], 0, known_at="hosts_only")
    resolve(amount, -2.5, known_at="hosts_only")
    files = exported(cup, tmp_path)
    again = imported("again", *files).questions.filter(resolution=None, close_passed=False)
    assert [each.hosts_only_outcome for each in again] == ["no", "-2.5"]
    assert scored(*files, *score_flags(cup)) == board_rows(cup, "private")

    files[1].write_text(files[1].read_text(encoding="utf-8").replace("-2.5", "annulled"), encoding="utf-8")
    with pytest.raises(CommandError, match="wait for its close"):
        scored(*files)
