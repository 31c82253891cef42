"""A tournament that the site let grow can be published."""

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from competitions.formats.questions.writing import update_question
from competitions.models import Archive, ArchivePiece, Tournament
from competitions.people.entrants import remove_entrant
from competitions.publishing import archives
from competitions.publishing.archives import archived, open_archive
from scoring.results import limits
from tests.factories import (
    CHOICE,
    SPREAD,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    refused,
    resolve,
)
from tests.pages import faults, figures, figures_in, notices, says, submit
from tests.publishing import publish, review

from .worlds import bundle_of, ended, verified, winners


def test_nothing_can_be_added_past_what_a_bundle_holds(monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 8)
    tournament = make_tournament()
    question = make_question(tournament)
    make_question(tournament, shape=CHOICE)
    make_entrant(tournament, "Ada")
    make_entrant(tournament, "Ben")
    for grow in (
        lambda: make_entrant(tournament, "Cy"),
        lambda: make_question(tournament),
        lambda: update_question(question, host=host_of(tournament), shape=CHOICE),
    ):
        with refused("full"):
            grow()
    assert (tournament.entrants.count(), tournament.questions.count()) == (2, 2)


def test_hosts_see_the_cap_before_it_bites_and_an_entrant_hears_only_that_it_is_full():
    cup = make_tournament(mechanism="standard", options={"checkpoints": 20}, closes_at=in_days(30))
    host = client_for(host_of(cup))
    assert "entrant-cap" not in says(host.get("/t/cup/host/"))
    for _ in range(50):
        make_question(cup, shape=SPREAD)
    assert figures(host.get("/t/cup/host/"), "entrant-cap") == {"250", "0"}
    Tournament.objects.update(last_entrant_number=249)
    make_entrant(cup)
    page = submit(client_for(make_user()), "/t/cup/join/", {})
    assert faults(page) == {"__all__": ["full"]} and not figures_in(notices(page, "alert"))
    assert figures(host.get("/t/cup/host/entrants/"), "entrant-cap") == {"250"}


def test_an_import_past_it_stores_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "CELLS", 3)
    (tmp_path / "f.csv").write_text("forecaster,rain,snow\nAda,0.6,0.2\nBen,0.9,0.1\n")
    (tmp_path / "q.csv").write_text("question,outcome\nrain,1\nsnow,0\n")
    with pytest.raises(CommandError, match="too large to publish"):
        call_command("import_tournament", "big", tmp_path / "f.csv", tmp_path / "q.csv", stdout=StringIO())
    assert not Tournament.objects.exists()


@pytest.mark.parametrize("mechanism", ["womac", "elf"])
def test_one_that_grew_too_far_is_published_once_enough_entrants_are_removed(
    mechanism, monkeypatch, tmp_path
):
    tournament, _, entrants = ended(mechanism=mechanism)
    entrants.append(make_entrant(tournament, "Never forecast"))
    monkeypatch.setattr(limits, "CELLS", 12)
    [obstacle] = review(tournament).obstacles
    assert obstacle.code == "too_large" and "Remove 1 " in obstacle.message
    remove_entrant(entrants[1], host=host_of(tournament), reason="No room")
    result = publish(tournament)
    assert sorted(winners(result)) == bundle_of(result).seal.inputs.entrants.tolist() == [1, 3, 4]
    for entrant in entrants:
        receipt = client_for(entrant.user).get("/t/cup/seals/1/receipt.json").content
        assert ("no room" in verified(tmp_path, archived(result.bundle_id), receipt)) == (entrant.number == 2)


def test_an_archive_is_stored_in_pieces_and_read_only_where_it_is_needed(
    monkeypatch, django_assert_num_queries
):
    monkeypatch.setattr(archives, "PIECE_BYTES", 10_000)
    data = bytes(range(251)) * 100
    with archives.new_archive(make_tournament(), lambda file: file.write(data)) as archive:
        assert [len(piece.data) for piece in archive.pieces.order_by("start")] == [10_000, 10_000, 5_100]
    assert archived(archive.pk) == data
    file = open_archive(archive.pk)
    with django_assert_num_queries(1):
        file.seek(-50, 2)
        assert file.read() == data[-50:]


def test_an_archive_that_nothing_came_to_use_is_deleted():
    tournament = make_tournament()
    with pytest.raises(TimeoutError), archives.new_archive(tournament, lambda file: file.write(b"zip")):
        raise TimeoutError
    assert not ArchivePiece.objects.exists()
    Archive.objects.create(tournament=tournament, size=0)  # as a process that died would leave it
    question = make_question(tournament)
    forecast(make_entrant(tournament), question, 0.5)
    resolve(question, 1)
    result = publish(tournament)
    assert set(Archive.objects.all()) == {result.seal.inputs, result.bundle}
