"""The site of `make run`: killed, interrupted, restored from a backup, and behind an HTTPS proxy."""

import os
import re
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest
import requests

from tests.factories import PASSWORD

from .busy import check_a_close_while_busy
from .compose import documented
from .gate import Gate
from .playing import Game, make_people, sign_in
from .site import Site
from .stack import as_checkout, shell

pytestmark = pytest.mark.skipif(bool(os.environ.get("DATABASE_URL")), reason="Tested on the SQLite pass")


def test_it_survives_a_kill_and_a_ctrl_c_mid_run_and_restores_from_a_backup(tmp_path):
    gate = Gate(tmp_path / "gate")
    as_checkout(tmp_path)

    def follow(heading):
        shell("\n".join(*documented(heading)), tmp_path, site.environment | {"HOME": str(tmp_path)})

    with Site(tmp_path / "var", BRIERPATCH_RETRY_SECONDS="0.1", **gate.environment) as site:
        server = site.serve()
        game = Game.begin(site, make_people(site)).settle()

        gate.hold(lambda: game.resolve(4, "yes"))
        game.everyone_forecasts("q5")
        server.kill()
        server.wait()
        server = site.serve()
        game.check()
        assert game.runs()[0]["attempts"] == 2

        gate.hold(lambda: game.resolve(5, "no"))
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0  # the run is still held, so the server has not waited for it
        assert "Traceback" not in server.log.read_text()
        assert not (site.home / "brierpatch.sqlite3-wal").stat().st_size
        server = site.serve()
        game.check()
        assert game.runs()[0]["attempts"] == 1

        before, browser = (game.board(), game.export("forecasts").read_bytes()), sign_in(site, game.host)
        follow("Back up SQLite")
        game.resolve(6, "no")
        with pytest.raises(subprocess.CalledProcessError) as refused:
            follow("Restore SQLite")
        assert "Stop it first" in refused.value.stderr
        server.kill()
        server.wait()
        follow("Restore SQLite")
        site.serve()
        assert (game.board(), game.export("forecasts").read_bytes()) == before
        assert browser.get(f"{site.url}/t/{game.slug}/host/runs/", allow_redirects=False).status_code == 200
        game.check()


def test_a_busy_server_judges_a_forecast_by_when_it_arrived(site):
    @contextmanager
    def long_import():
        with closing(sqlite3.connect(site.home / "brierpatch.sqlite3", timeout=60)) as database:
            database.execute("BEGIN IMMEDIATE")
            yield

    site.serve()
    check_a_close_while_busy(Game.begin(site, make_people(site)).settle(), long_import())


def test_it_works_behind_an_https_proxy(tmp_path):
    public = "https://forecast.example.org"
    environment = {"SITE_URL": public, "BRIERPATCH_TRUSTED_PROXIES": "1", "BRIERPATCH_JSON_LOGS": "true"}
    with Site(tmp_path, **environment) as site:
        server = site.serve()
        url = re.search(rf"{public}/accounts/\S+", server.log.read_text())[0].replace(public, site.url)
        proxied = {"Host": "forecast.example.org", "X-Forwarded-For": "192.0.2.1, 198.51.100.7"}
        plain = requests.get(site.url, headers=proxied, allow_redirects=False)
        assert (plain.status_code, plain.headers["Location"]) == (301, f"{public}/")
        assert requests.get(f"{site.url}/readyz", allow_redirects=False).status_code == 200

        proxied |= {"X-Forwarded-Proto": "https", "Origin": public}
        form = requests.get(url, headers=proxied, allow_redirects=False)
        assert "Strict-Transport-Security" in form.headers
        token = form.cookies["csrftoken"]
        fields = {
            "email": "a@example.org",
            "name": "Ada",
            "password1": PASSWORD,
            "csrfmiddlewaretoken": token,
        }
        made = requests.post(
            url, fields, headers=proxied, cookies={"csrftoken": token}, allow_redirects=False
        )
        assert made.status_code == 302
        assert {cookie.name for cookie in made.cookies if cookie.secure} >= {"sessionid", "csrftoken"}
        assert '"client": "198.51.100.7"' in server.log.read_text()

        site.manage("check", "--deploy", "--fail-level", "WARNING")
        site.environment["BRIERPATCH_TRUSTED_PROXIES"] = "0"
        assert "brierpatch_site.W001" in site.manage("check", "--deploy").stderr
