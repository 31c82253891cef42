"""Play a tournament on a running site through its API, remembering what the site acknowledged."""

import csv
import io
import json
import random
from dataclasses import dataclass
from datetime import datetime
from uuid import uuid4

import requests
from django.core.management import call_command

from competitions.core import limits
from tests.factories import PASSWORD
from tests.servers import wait_for

MAKE_PEOPLE = """
import json
from allauth.account.models import EmailAddress
from competitions.people.tokens import create_token
from django.contrib.auth.models import User
from django.contrib.auth.hashers import make_password
from competitions.models import Profile

password, people = make_password({password!r}), []
for number in range({count}):
    email = f"person{{number}}@example.org"
    user = User.objects.create(username=email, email=email, password=password, is_superuser=not number)
    EmailAddress.objects.create(user=user, email=email, primary=True, verified=True)
    Profile.objects.create(user=user, name=f"Person {{number}}")
    people.append([f"Person {{number}}", email, create_token(user, "tests")])
print(json.dumps(people))
"""


@dataclass(frozen=True)
class Person:
    name: str
    email: str
    token: str


def make_people(site, count=7):
    """The first is an administrator."""
    script = MAKE_PEOPLE.format(password=PASSWORD, count=count)
    return [Person(*row) for row in json.loads(site.manage("shell", "--no-imports", "-c", script).stdout)]


def post_form(browser, url, fields, *, page=None):
    browser.get(page or url, timeout=90).raise_for_status()
    fields = fields | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    return browser.post(url, fields, allow_redirects=False, timeout=90)


def sign_in(site, person):
    browser = requests.Session()
    answer = post_form(browser, f"{site.url}/accounts/login/", {"login": person.email, "password": PASSWORD})
    assert answer.status_code == 302, answer.text
    return browser


class Game:
    def __init__(self, site, people, slug):
        self.site, self.slug = site, slug
        self.host, *self.entrants = people
        self.acknowledged = []
        self.random = random.Random(0)

    @classmethod
    def begin(cls, site, people, *, resolved=3):
        """Everyone has answered q1 to q8, and the first few are resolved. Scoring may still be on its way."""
        game = cls(site, people, f"cup-{uuid4().hex[:8]}")
        site.api(
            "tournaments/", {"slug": game.slug, "title": "Cup", "mechanism": "womac"}, token=game.host.token
        )
        keys = [f"q{number}" for number in range(1, 9)]
        game.api("questions/batch/", {"questions": [{"key": key, "title": key} for key in keys]})
        for entrant in game.entrants:
            game.api("join/", {}, by=entrant)
            game.forecast(entrant, *keys)
        endings = [{"question": key, "outcome": game.random.choice(["yes", "no"])} for key in keys[:resolved]]
        game.api("resolutions/", {"resolutions": endings})
        return game

    def api(self, path, body=None, *, by=None, method=None):
        token = (by or self.host).token
        return self.site.api(f"tournaments/{self.slug}/{path}", body, token=token, method=method)

    def forecast(self, entrant, *keys):
        forecasts = [{"question": key, "probability": self.random.randint(1, 99) / 100} for key in keys]
        for stored in self.api("forecasts/batch/", {"forecasts": forecasts}, by=entrant)["forecasts"]:
            self.acknowledged.append(_identity(entrant.name, stored))

    def everyone_forecasts(self, key):
        for entrant in self.entrants:
            self.forecast(entrant, key)

    def resolve(self, number, outcome):
        self.api(f"questions/{number}/resolution/", {"outcome": outcome}, method="PUT")

    def undo(self, number):
        self.api(f"questions/{number}/resolution/", method="DELETE")

    def runs(self):
        """Its scoring runs, newest first."""
        return self.api("runs/?kind=scoring")["results"]

    def updating(self):
        return self.api("leaderboard/")["updating"]

    def settle(self):
        wait_for(lambda: all(run["state"] in ("done", "failed") for run in self.runs()), every=0.1)
        assert not self.updating(), self.runs()
        return self

    def board(self, mechanism="womac"):
        """(forecaster, rank, score, answered), best first."""
        rows, path = [], f"leaderboard/?mechanism={mechanism}&page_size={limits.API_PAGE}"
        for number in range(1, 1000):
            page = self.api(f"{path}&page={number}")
            rows += map(_entry, page["results"])
            if not page["next"]:
                return rows

    def export(self, name):
        answer = requests.get(
            f"{self.site.url}/api/v1/tournaments/{self.slug}/export/{name}.csv",
            headers={"Authorization": f"Bearer {self.host.token}"},
            timeout=90,
        )
        answer.raise_for_status()
        path = self.site.home / f"{self.slug}-{name}.csv"
        path.write_bytes(answer.content)
        return path

    def check(self, mechanisms=("womac", "standard", "elf", "ftrl")):
        """Every acknowledged forecast is there, and each board equals a fresh `score` of the export."""
        self.settle()
        forecasts, questions = self.export("forecasts"), self.export("questions")
        rows = csv.DictReader(io.StringIO(forecasts.read_text("utf-8-sig")))
        stored = {_identity(row["forecaster"], row) for row in rows if row["made_at"]}
        assert set(self.acknowledged) <= stored
        for mechanism in mechanisms:
            output = io.StringIO()
            options = {"mechanism": mechanism, "format": "json", "stdout": output, "stderr": io.StringIO()}
            call_command("score", forecasts, questions, **options)
            assert sorted(self.board(mechanism)) == sorted(
                map(_entry, json.loads(output.getvalue())["entries"])
            )


def _identity(name, forecast):
    return (
        name,
        forecast["question"],
        float(forecast["probability"]),
        datetime.fromisoformat(forecast["made_at"]),
    )


def _entry(row):
    return row["forecaster"], row["rank"], row["score"], row["answered"]
