"""The commands of docs/deployment.md, as they are written there."""

import subprocess

import pytest

from ..compose import documented
from ..playing import Game, make_people, sign_in
from ..site import Site
from ..stack import Stack
from ..tables import every_row


def records(game):
    return game.board(), game.export("forecasts").read_bytes(), game.export("questions").read_bytes()


def check_it_carries_on(game, before, browser):
    assert records(game) == before
    assert browser.get(f"{game.site.url}/t/{game.slug}/host/runs/", allow_redirects=False).status_code == 200
    game.everyone_forecasts("q4")
    game.resolve(4, "yes")
    game.check()
    with pytest.raises(Exception, match="can never change"):
        game.site.query("UPDATE competitions_forecast SET packed = '0' RETURNING id")


def test_a_backup_restores_on_another_machine(stack, game, tmp_path):
    before, browser = records(game), sign_in(stack, game.host)
    stack.follow(*documented("Back up PostgreSQL"))

    # The volume of a new machine is made with the restored password.
    with Stack(tmp_path, POSTGRES_PASSWORD=stack.dot_env["POSTGRES_PASSWORD"]) as game.site:
        (stack.home / "brierpatch-backup").rename(tmp_path / "brierpatch-backup")
        game.site.follow(*documented("Restore PostgreSQL"))
        check_it_carries_on(game, before, browser)


def test_a_site_moves_from_sqlite_to_postgresql(tmp_path):
    with Site(tmp_path / "var") as embedded:
        server = embedded.serve()
        game = Game.begin(embedded, make_people(embedded)).settle()
        before, browser = records(game), sign_in(embedded, game.host)
        server.terminate()
        server.wait()

    with Stack(tmp_path, WEB_CONCURRENCY="1") as game.site:
        stack = game.site
        *copy, start = documented("Move from SQLite to PostgreSQL")[0]
        stack.follow(copy)
        assert every_row(stack) == every_row(embedded)
        with pytest.raises(subprocess.CalledProcessError) as refused:
            stack.follow(copy[-1:])
        assert "already holds a site" in refused.value.stderr
        stack.follow([start])
        check_it_carries_on(game, before, browser)
