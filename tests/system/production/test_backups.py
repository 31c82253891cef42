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


def test_a_backup_restores_on_another_machine_and_again_over_the_running_site(stack, game, tmp_path):
    before, browser = records(game), sign_in(stack, game.host)
    test_set = {"slug": "data", "title": "Data", "format": "test_set", "closes_at": "2199-01-01T00:00:00Z"}
    stack.api("tournaments/", test_set, token=game.host.token)
    added = stack.api("tournaments/data/files/?name=a.json", [1, 2], token=game.host.token)
    stack.follow(*documented("Back up PostgreSQL"))

    # The volume of a new machine is made with the restored password.
    with Stack(tmp_path, POSTGRES_PASSWORD=stack.dot_env["POSTGRES_PASSWORD"]) as game.site:
        (tmp_path / ".env").unlink()
        [backups] = stack.home.glob("brierpatch-backup*")
        backups.rename(tmp_path / backups.name)
        game.site.follow(*documented("Restore PostgreSQL"))
        assert records(game) == before
        assert game.site.api(f"tournaments/data/files/{added['id']}/", token=game.host.token) == [1, 2]
        game.site.api(f"tournaments/{game.slug}/", {"title": "Since"}, token=game.host.token, method="PATCH")
        game.site.follow(*documented("Restore PostgreSQL"))
        assert game.site.query("SELECT id FROM competitions_tournament WHERE title = 'Since'") == []
        check_it_carries_on(game, before, browser)


def test_a_recipe_that_fails_loses_nothing_and_says_so(tmp_path):
    def dumps():
        return {path: path.read_bytes() for path in tmp_path.glob("brierpatch-backup*/**/database.dump")}

    with Stack(tmp_path) as stack:
        with stack.connect() as database:
            database.execute("CREATE TABLE kept AS SELECT 1 AS one")
        stack.follow(*documented("Back up PostgreSQL"))
        good = dumps()
        stack.postgres.stop()
        try:
            with pytest.raises(subprocess.CalledProcessError):
                stack.follow(*documented("Back up PostgreSQL"))
        finally:
            stack.postgres.start()
        assert all(good.values()) and good.items() <= dumps().items()
        [dump] = good
        assert (tmp_path / "brierpatch-backups/latest").resolve() == dump.parent

        dump.write_bytes(good[dump][:200])
        for _ in range(2):
            with pytest.raises(subprocess.CalledProcessError) as refused:
                stack.follow(*documented("Restore PostgreSQL"))
            assert "pg_restore" in refused.value.stderr
        assert stack.query("SELECT one FROM kept") == [(1,)]


def test_a_site_moves_from_sqlite_to_postgresql(tmp_path):
    with Site(tmp_path / "var") as embedded:
        server = embedded.serve()
        game = Game.begin(embedded, make_people(embedded)).settle()
        before, browser = records(game), sign_in(embedded, game.host)
        server.terminate()
        server.wait()

    with Stack(tmp_path, WEB_CONCURRENCY="1") as game.site:
        stack = game.site
        [move] = documented("Move from SQLite to PostgreSQL")
        stack.follow([*move[:-1], "true"])  # before the site starts, and adds rows of its own
        assert every_row(stack) == every_row(embedded)
        with pytest.raises(subprocess.CalledProcessError) as refused:
            stack.follow(move)
        assert "already holds a site" in refused.value.stderr
        stack.follow(*documented("Upgrade"))
        check_it_carries_on(game, before, browser)
