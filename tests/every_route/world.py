"""A site with a tournament of each format, and something behind every route."""

import atexit
import re
import socket
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from urllib.parse import quote

from django.contrib.auth.models import AnonymousUser
from django.db import transaction

from competitions.api.metaculus.ids import public_id
from competitions.formats.questions.clarifications import clarify_question
from competitions.formats.submissions.baselines import add_baseline
from competitions.formats.submissions.data_uploads import add_file
from competitions.formats.submissions.submissions import submit
from competitions.models import Entrant, Run, Tournament
from competitions.notifications.webhooks.hooks import add_webhook
from competitions.people.addresses import opt_out_path
from competitions.people.bots import create_bot
from competitions.people.claims import claim_path
from competitions.people.entry import enter_as_host, join_tournament
from competitions.people.invitations import create_invitation
from competitions.people.teams import join_team, renew_team_link
from competitions.people.tokens import create_token
from competitions.sharing.logos import set_logo
from competitions.tables.source import ReadOptions, Source
from competitions.tournaments.closes import note_every_close
from competitions.walk_ins.cookies import COOKIE
from scoring import registry
from tests import publishing
from tests.competitions.formats.submissions.worlds import SOLUTION, make_test_set, predictions
from tests.competitions.walk_ins.rooms import SECRET
from tests.factories import (
    CHOICE,
    NUMERIC,
    SPREAD,
    client_for,
    forecast,
    in_days,
    make_observer,
    make_question,
    make_tournament,
    make_user,
    move_crowds,
    picture,
    resolve,
    work,
)

from .routes import Route, all_routes
from .with_discussion import add_comments
from .with_live_round import add_live_round
from .with_proposals import add_proposals
from .with_series import add_series
from .with_slices import add_groups
from .with_track_records import share_records

NAMES = ["Ada", "Ben", "Cy", "Di"]
FORMATS = QUESTIONS, TEST_SET = Tournament.Format.values


@dataclass(frozen=True)
class Visit:
    """A route under one format. The first path names things that exist for everyone who may use it."""

    route: Route
    format: str
    paths: list

    @property
    def name(self):
        return self.route.short_name

    @property
    def path(self):
        return self.paths[0]


@dataclass
class World:
    tournament: Tournament
    test_set: Tournament
    questions: dict
    entrants: list
    people: dict
    arguments: dict  # for each format, what each parameter can be: by (route name, parameter) or by parameter
    tokens: dict

    def client(self, role):
        user = self.people[role]
        if user.is_anonymous:
            return client_for()
        # Only the Metaculus API reads this header, and it reads no session.
        token = {"Authorization": f"Token {self.tokens.get(role)}"}
        client = client_for(user, headers=token)
        client.cookies[COOKIE] = SECRET  # which opens nothing, unless a test adds its walk-in
        return client

    def paths(self, route, format):
        name, arguments = route.short_name, self.arguments[format]
        choices = [arguments.get((name, each)) or arguments[each] for each in route.parameters]
        return [route.path(dict(zip(route.parameters, chosen, strict=True))) for chosen in product(*choices)]

    def visits(self, formats=FORMATS):
        """Each route under each format that has it. One that names no tournament comes once."""
        found = {}
        for route, format in product(all_routes(), formats):
            if route.format in (None, format):
                visit = Visit(route, format, self.paths(route, format))
                found.setdefault((route, visit.path), visit)
        return list(found.values())


def build_world(text="{}", solution=SOLUTION, **settings):
    """Ada, the entrant, has answered everything, and the others four questions, and the host one.

    None is resolved. Everything that a person typed passes through `text`.
    """

    def person(name, **fields):
        return make_user(text.format(name), email=f"{name.lower()}@example.org", **fields)

    host = person("Host", may_host=True)
    settings = {
        "closes_at": in_days(10),
        "accent": "#ffcc00",
        "team_size": 3,
        "allow_proposals": True,
        "prizes": [10_000, 5_000],
        "currency": text.format("X")[:10],
    } | settings
    tournament = make_tournament(
        host=host, title=text.format("Cup"), description=text.format("About"), **settings
    )
    choice = type(CHOICE)(tuple(map(text.format, CHOICE.options)))
    kinds = {
        "first": {},
        "colour": {"shape": choice},
        "amount": {"shape": NUMERIC},
        "open": {},
        "private": {"private": True},
        "private colour": {"private": True, "shape": choice},
        "private, closing soon": {"private": True, "closes_at": in_days(3)},
        "spread": {"shape": replace(SPREAD, unit=text.format("mm")[:30])},
    }
    questions = {
        key: make_question(
            tournament,
            **{field: text.format(key) for field in ("key", "title", "description", "topic")},
            **fields,
        )
        for key, fields in kinds.items()
    }
    invitation = create_invitation(tournament, host=host, days=300)
    entrants = [join_tournament(tournament, person(name), invitation=invitation) for name in NAMES]
    for index, entrant in enumerate(entrants):
        for question in list(questions.values())[: 3 if index else -1]:
            answer(entrant, question, 0.8 - index / 5, note=text.format("Note"), reasoning=text.format("Why"))
        answer(entrant, questions["spread"], 0.8 - index / 5)
    clarify_question(questions["open"], text.format("Clearer"), host=host)

    bot = create_bot(entrants[0].user, text.format("Bot"))
    importing = Run.objects.create(
        kind="import",
        state="failed",
        error=text.format("Oops"),
        user=host,
        arguments={"settings": {"title": text.format("New")}},
    )
    people = {
        "visitor": AnonymousUser(),
        "outsider": person("Outsider"),
        "entrant": entrants[0].user,
        "other host": make_tournament("other", host=person("Other", may_host=True)).hosts.get().user,
        "observer": person("Observer"),
        "host": host,
        "administrator": person("Administrator", is_superuser=True),
    }
    test_set, team = _test_set(text, solution, host, entrants, settings)
    for_the_site = {
        "version": [1, 2],
        "name": list(registry.mechanisms()),
        "table": ["forecasts", "questions", "unranked"],
        ("opt_out", "token"): [opt_out_path("user", entrants[0].user.pk).split("/")[-2]],
        ("change_hosting", "number"): [people["outsider"].pk],
        ("issue_reset_link", "number"): [people["outsider"].pk],
        ("delete_bot", "pk"): [bot.pk],
        ("import_progress", "pk"): [importing.pk],
        "file_id": [test_set.data_files.get().pk],
        "baseline_id": [test_set.baselines.get().pk],
        "post": [public_id("question", question.pk) for question in questions.values()],
        "colour": ["ffcc00"],
        "code": ["none"],
        "provider_id": ["none"],
        "uidb36": ["0"],
        "key": ["none"],
        "unknown": ["nowhere/"],
        **share_records(entrants, text),
        **add_series([tournament, test_set], host, entrants, text),
    }
    arguments = {
        QUESTIONS: _furnish(tournament, entrants[0], people, text, failing="experiment")
        | {"number": list(range(1, len(questions) + 1))}
        | for_the_site,
        TEST_SET: _furnish(test_set, team, people, text, failing="review")
        | {"number": [1, 3]}
        | for_the_site,
    }
    arguments[QUESTIONS] |= add_proposals(tournament, entrants[0], questions["colour"], text)
    mate = join_tournament(tournament, person("Eve"), invitation=invitation).user
    join_team(tournament, mate, arguments[QUESTIONS]["team_token"][0])
    answer(enter_as_host(tournament, host), questions["first"], 0.6, reasoning=text.format("Host's why"))
    add_live_round(tournament, questions["open"])
    add_groups([tournament, test_set], host, text)
    add_comments([tournament, test_set], people, arguments, text)
    tokens = {role: create_token(user, "Own", seed="same") for role, user in people.items() if user.pk}
    return World(tournament, test_set, questions, entrants, people, arguments, tokens)


def _furnish(tournament, own, people, text, failing):
    """Add what a tournament of any format can have. Returns the arguments of the routes to those things."""
    host = people["host"]
    make_observer(tournament, people["observer"])
    set_logo(tournament, picture(), host=host)
    tournament.refresh_from_db()
    tournament.last_entrant_number += 1
    tournament.save(update_fields=["last_entrant_number"])
    imported = Entrant.objects.create(
        tournament=tournament,
        number=tournament.last_entrant_number,
        name=text.format("Old"),
        claimable=True,
        claim_issued_at=in_days(0),
        email="heir@example.org",
    )
    refused_address = f"https://127.0.0.1:{_closed_socket().getsockname()[1]}/" + quote(text.format("hook"))
    webhook = add_webhook(tournament, refused_address, ["result.published"], host=host)
    failed = Run.objects.create(
        tournament=tournament, kind=failing, state="failed", error=text.format("Oops")
    )
    invitation = tournament.invitations.get(role="entrant")
    hosting, observing = tournament.hosts.get(active=True), tournament.hosts.get(observes=True)
    arguments = {
        "slug": tournament.slug,
        "entrant": own.number,
        "team_token": renew_team_link(tournament, own.user).team_token,
        "token": invitation.token,
        ("claim", "token"): claim_path(imported).split("/")[-2],
        ("api_claim_link", "number"): imported.number,
        **dict.fromkeys(["invitation_id", ("revoke_invitation", "pk")], invitation.pk),
        **dict.fromkeys(["host_id", ("remove_host", "pk")], hosting.pk),
        **dict.fromkeys(["observer_id", ("remove_observer", "pk")], observing.pk),
        **dict.fromkeys(["run_id", ("retry_run", "pk"), ("cancel_experiment", "pk")], failed.pk),
        **dict.fromkeys([("test_webhook", "pk"), ("delete_webhook", "pk")], webhook.pk),
    }
    return {key: [value] for key, value in arguments.items()}


@cache
def _closed_socket():
    """It holds a port and never listens, so that no delivery reaches anything."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    atexit.register(held.close)
    return held


def _test_set(text, solution, host, entrants, settings):
    """Ada and Ben are a team. It, Cy and Di have each submitted."""
    solution = solution.replace("won", text.format("won").replace(",", "")[:150])
    test_set = make_test_set(
        "set",
        solution,
        host=host,
        title=text.format("Set"),
        description=text.format("About"),
        visibility=settings.get("visibility", "listed"),
        team_size=3,
        late_submissions=True,
        mechanism=settings.get("mechanism", "blend"),
        randomness_source=settings.get("randomness_source", ""),
        **{name: settings[name] for name in ("metric", "finals") if name in settings},
    )
    add_file(test_set, Source(re.sub(r'[/<>:"]', "", text.format("train")), b"x,y"), host=host)
    invitation = create_invitation(test_set, host=host, days=300)
    team, ben, *others = (join_tournament(test_set, each.user, invitation=invitation) for each in entrants)
    team = join_team(test_set, ben.user, renew_team_link(test_set, team.user).team_token)
    for index, entrant in enumerate([team, *others], 1):
        more = varied(index, len(solution.splitlines()) - len(SOLUTION.splitlines()))
        rows = predictions(index / 4, 0.5, 0.9 / index, index / 5, *more).replace("won", "pred")
        file = Source(text.format("mine"), rows.encode())
        submit(
            test_set, entrant, file, by=entrant.user, options=ReadOptions(), description=text.format("Tried")
        )
    add_baseline(test_set, text.format("Bar"), file, host=host, options=ReadOptions())
    return test_set, team


def varied(index, count):
    """Probabilities that look like no other index's."""
    return [(37 * index * (number + 1) + 11 * number) % 100 / 100 for number in range(count)]


def close_test_set(world):
    Tournament.objects.filter(pk=world.test_set.pk).update(closes_at=in_days(0))
    note_every_close()
    work()


def resolve_public(world):
    for question, outcome in zip(
        world.questions.values(), [1, world.questions["colour"].options[0], 60], strict=False
    ):
        resolve(question, outcome, source=question.description)
    resolve(world.questions["spread"], 55)
    work()
    move_crowds()


def finish(world):
    """Publish both results."""
    for question in world.tournament.questions.filter(resolution=None):
        resolve(question, question.options[-1] if question.options else 0)
    publishing.publish(world.tournament)
    close_test_set(world)
    publishing.publish(world.test_set)
    work()


def published_world(**settings):
    world = build_world(**settings)
    finish(world)
    return world


def answer(entrant, question, share, **texts):
    numbers = {
        "binary": [share],
        "choice": [share, 1 - share, 0],
        "numeric": [100 * share],
        "distribution": [0.1, 50 * share, 0.9, 20 + 100 * share],
    }[question.kind]
    forecast(entrant, question, *(round(number, 4) for number in numbers), **texts)


def trial(client, method, path, **options):
    """The response to a request, with its body read and whatever it changed undone."""
    cookies = {name: morsel.copy() for name, morsel in client.cookies.items()}
    with transaction.atomic():
        response = getattr(client, method)(path, **options)
        response.body = response.getvalue()
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.update(cookies)
    return response
