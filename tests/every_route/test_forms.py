"""Every form of the app, found on its pages and filled in as a person would. tests/config has the site's."""

from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from unittest import mock
from urllib.parse import urljoin, urlsplit

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.urls import resolve

from competitions.core.errors import Conflict
from competitions.experiments.comparisons import start_experiment
from competitions.formats.submissions.submissions import choose_final
from competitions.models import Entrant, SentForm
from competitions.people import host_actions
from competitions.people.entry import join_tournament
from competitions.people.tokens import create_token
from competitions.walk_ins.cookies import digest_of
from competitions.walk_ins.joining import walk_in
from tests import publishing
from tests.competitions.formats.submissions.worlds import SOLUTION, lock_in, make_test_set, predictions, send
from tests.competitions.publishing.worlds import ended
from tests.competitions.walk_ins.rooms import SECRET, make_room
from tests.factories import (
    PASSWORD,
    as_bot,
    forecast,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    verified,
    work,
)
from tests.factories import resolve as resolve_question
from tests.pages import previewed, soup_of, values_of

from .test_permissions import RULES
from .world import (
    FORMATS,
    QUESTIONS,
    TEST_SET,
    build_world,
    close_test_set,
    finish,
    resolve_public,
    trial,
    varied,
)

pytestmark = [pytest.mark.django_db, pytest.mark.either_database]

# What to type in a box that is empty, where any words will not do.
TYPED = {
    ("new_tournament", "slug"): "new-cup",
    ("copy_tournament", "slug"): "copy",
    ("new_series", "slug"): "new-series",
    "best": "2",
    "url": "https://example.org/new",
    "accent": "#aa0000",
    "confirmation": "delete",
    "closes_at": "2199-01-01T09:00",
    "prizes": "10",
    "value": publishing.DICE,
    "forecast-4-0": "55",
    "decision": "disqualify",
    "test": "2",
    "train": "2",
    **dict.fromkeys(
        [
            "known_at",
            "opens_at",
            "options",
            "lower",
            "upper",
            "randomness_source",
            "classes",
            "domains",
            "addresses",
        ],
        "",
    ),
}
# For each page that takes a file: a good one, and one whose lines 2 and 3 only saving finds fault with.
FILES = {
    "upload": ("question,probability\nopen,55%", "question,probability\nfirst,55%\nclosed,55%"),
    "add_from_file": (
        "question,title\nnew,New",
        "question,title,closes_at,outcome\nold,Old,2001-01-01T00:00Z,\nknown,Known,,yes",
    ),
    "resolve_from_file": ("question,outcome\nopen,yes", "question,outcome\ndraft,yes\nprivate,yes"),
}
ROWS = 16  # enough for the review to tell a copy from chance
LONG_SOLUTION = SOLUTION + "".join(f"{row},{row % 2},Private\n" for row in range(6, ROWS + 2))
SAVED_AT_ONCE = {
    "submit": predictions(*[1] * ROWS),
    "baselines": predictions(*[1] * ROWS),
    "solution": LONG_SOLUTION,
    "add_data_file": "x,y",
    "groups_from_file": "email,group\nnew@example.org,East",
    "import": "name,Rain?\nAda,0.5",
}
REFUSAL = Conflict("refused", "Refused for the test.")


@dataclass
class Form:
    name: str  # of the route that it posts to
    format: str
    role: str
    page: str
    action: str
    values: dict
    typed: dict


def stages(set_clock):
    """A world that has, at one time or another, every form on show."""
    world = build_world(mechanism="elf", randomness_source="Dice", solution=LONG_SOLUTION)
    tournament, of_questions = world.tournament, world.arguments[QUESTIONS]
    both = tournament, world.test_set
    contest = make_tournament("bots", bots_can_win=True)
    for entering in world.people["entrant"], as_bot(world.people["entrant"], "Spare"):
        join_tournament(contest, entering)
    verified(world.people["entrant"])  # so that an announcement reaches someone
    heir = verified(world.people["outsider"]).email
    Entrant.objects.create(
        tournament=make_tournament("old"), number=1, name="Heir", claimable=True, email=heir
    )
    for each in both:
        each.hosts.create(user=world.people["other host"])
    make_question(tournament, key="closed", closes_at=in_days(1))
    draft = make_question(tournament, key="draft", draft=True)
    of_questions["edit_question", "number"] = [draft.number]
    of_questions["resolve", "number"] = [1]
    of_questions["close_question", "number"] = [world.questions["open"].number]
    twins = [make_entrant(tournament, name) for name in ("Twin", "Other twin")]
    for number in range(8):
        question = make_question(tournament)
        for index, entrant in enumerate([*world.entrants, *twins]):
            forecast(entrant, question, (37 * min(index, 4) * (number + 1) + 11 * number) % 100 / 100)
        resolve_question(question, number % 2)
    for name in "Twin", "Other twin":
        send(make_entrant(world.test_set, name), *varied(4, ROWS))
    set_clock(in_days(2))
    resolve_public(world)
    create_token(world.people["entrant"], "Old")
    yield world
    start_experiment(tournament, host=world.people["host"], train=[2], test=2, splits=1, mechanisms=["womac"])
    choose_final(world.test_set, world.test_set.entrants.get(number=1), 1, by=world.people["entrant"])
    for format, arguments in world.arguments.items():
        empty = make_tournament(f"empty-{format}", format=format, closes_at=in_days(1))
        arguments["delete_tournament", "slug"] = [empty.slug]
    room = make_room("room")
    walk_in(room, "Sam", digest_of(SECRET))
    of_questions["keep_entry", "slug"] = of_questions["roster", "slug"] = [room.slug]
    of_questions["finish", "slug"] = [ended("friendly")[0].slug]
    world.arguments[TEST_SET]["finish", "slug"] = [make_test_set("friendly-set").slug]
    yield world
    draft.delete()
    of_questions["edit_question", "number"] = [1]
    for question in tournament.questions.filter(resolution=None):
        resolve_question(question, question.options[-1] if question.options else 0)
    lock_in(world.test_set, "targets_in_rounds")
    close_test_set(world)
    yield world
    groups = [(each, group) for each in both for group in publishing.review(each).groups]
    yield world
    for each, group in groups:
        each.kept_groups.create(members=group.members)
    yield world
    for each in both:
        publishing.seal(each)
    yield world
    work()  # the comparison, which would otherwise send the result's webhook from a thread
    finish(world)
    yield world
    for each in both:
        publishing.reopen(each)
    work()
    yield world


def forms_in(world, already):
    for role in ("administrator", "entrant", "outsider"):
        client = world.client(role)
        for visit in filter(is_an_app_page, world.visits()):
            path = visit.path
            response = trial(client, "get", path) if RULES[visit.name][0] else None
            is_page = response and response.status_code == 200 and "html" in response["Content-Type"]
            for tag in soup_of(response).select("form[method=post]") if is_page else []:
                action = urljoin(path, tag.get("action", ""))
                match = resolve(urlsplit(action).path)
                if match.app_name == "competitions" and (match.url_name, visit.format) not in already:
                    typed = filled_in(tag, match.url_name, visit.format)
                    button = (
                        {tag.button["name"]: tag.button.get("value", "")} if tag.button.get("name") else {}
                    )
                    yield Form(
                        match.url_name,
                        visit.format,
                        role,
                        path,
                        action,
                        values_of(tag) | button | typed,
                        typed,
                    )


def is_an_app_page(visit):
    return visit.route.name.startswith("competitions:") and not visit.name.startswith("api_")


def filled_in(form, route, format):
    typed, shown = {}, values_of(form)
    for field in form.select("input[name]:not([type=hidden], [type=file]), textarea[name], select[name]"):
        name = field["name"]
        if field.has_attr("disabled") or field.find_parent("fieldset", disabled=True):
            continue
        if field.get("type") in ("radio", "checkbox"):
            if name not in shown and name != "walk_ins":  # which this world's mechanism would refuse
                typed.setdefault(name, TYPED.get(name, field.get("value", "on")))
        elif field.name == "select":
            if name == "spared":
                typed[name] = field.select("option")[-1]["value"]
        elif shown.get(name) == "" or name in ("title", "name", "source", "accent", "forecast-4-0"):
            typed[name] = TYPED.get((route, name), TYPED.get(name, f"Some {name}"))
    if route == "delete_tournament":
        typed = {"slug": f"empty-{format}"}
    if route == "forecast":
        typed = {"forecast-4-0": typed["forecast-4-0"]}
    return typed


def pressed(form):
    content = FILES[form.name][0] if form.name in FILES else SAVED_AT_ONCE.get(form.name)
    field = "forecasts" if form.name == "import" else "file"
    return form.values | ({field: SimpleUploadedFile("upload.csv", content.encode())} if content else {})


def stored():
    models = set(apps.get_app_config("competitions").get_models()) - {SentForm}
    return {model.__name__: set(model.objects.values_list("pk", flat=True)) for model in models}


def complaints(response):
    return [each.text for each in soup_of(response).select(".notice.error, .errorlist")] + (
        [response.status_code] if response.status_code != 200 else []
    )


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def refuse_every_write(execute, sql, *arguments):
    is_a_note = "_sentform" in sql or "_waitingsubmission" in sql  # of the request itself
    if sql.startswith(("INSERT", "UPDATE", "DELETE")) and "competitions_" in sql and not is_a_note:
        raise REFUSAL
    return execute(sql, *arguments)


def double_submission_faults(world, form):
    """None if even the first sending is refused."""
    client = world.client(form.role)
    client.cookies["csrftoken"] = "c" * 32
    first = client.post(form.action, pressed(form), follow=True)
    first_page = "html" in first["Content-Type"]
    if first_page and complaints(first):
        return None
    after_one = stored()
    second = client.post(form.action, pressed(form), follow=True)
    faults = complaints(second) if first_page else []
    faults += [f"more {name}" for name, rows in stored().items() if rows != after_one[name]]
    return faults + ["another page"] * (second.redirect_chain != first.redirect_chain)


def lost_values(form, response):
    shown = {}
    for tag in soup_of(response).select("form[method=post]"):
        if urlsplit(urljoin(form.page, tag.get("action", ""))).path == urlsplit(form.action).path:
            shown |= values_of(tag)
    return [name for name, value in form.typed.items() if shown.get(name) != value]


def lost_when_refused(world, form):
    client = world.client(form.role)
    locking = mock.patch.object(host_actions, "take_lock", side_effect=REFUSAL)
    with locking, connection.execute_wrapper(refuse_every_write):
        return lost_values(form, client.post(form.action, pressed(form), follow=True))


def lost_when_signed_out(world, form):
    client = world.client("visitor")
    sign_in = client.post(form.action, pressed(form), headers={"Referer": f"http://testserver{form.page}"})
    if sign_in.status_code == 302:
        credentials = {"login": world.people[form.role].email, "password": PASSWORD}
        sign_in = client.post(sign_in.url, credentials, follow=True)
    return lost_values(form, sign_in)


def lost_when_signed_in_again(world, form):
    client = world.client(form.role)
    client.handler.enforce_csrf_checks = True
    referrer = {"Referer": f"http://testserver{form.page}"}
    return lost_values(form, client.post(form.action, pressed(form), headers=referrer, follow=True))


def test_a_form_sent_twice_is_handled_once_and_one_that_is_turned_away_keeps_its_values(set_clock, smtp):
    tried, faults = set(), {}
    for world in stages(set_clock):
        for form in forms_in(world, tried):
            with undone():
                found = double_submission_faults(world, form)
            if found is not None:
                tried.add((form.name, form.format))
                faults[form.action, "sent twice"] = found
                for lost in (lost_when_refused, lost_when_signed_out, lost_when_signed_in_again):
                    with undone():
                        faults[form.action, lost.__name__] = lost(world, form) if form.typed else []
    assert not any(faults.values()), "\n".join(f"{key}: {found}" for key, found in faults.items() if found)
    posted_to = {
        (visit.name, visit.format)
        for visit in filter(is_an_app_page, world.visits())
        if RULES[visit.name][1] and visit.route.written_for in (None, visit.format)
    }
    assert posted_to - tried == {
        ("live", QUESTIONS)
    }  # only visitors post it: see tests/competitions/walk_ins/


def test_a_preview_saves_nothing_and_finds_every_fault_that_its_confirmation_would(set_clock):
    world = next(stages(set_clock))
    takes_files = {
        form.name: form
        for form in forms_in(world, set(product(SAVED_AT_ONCE, FORMATS)))
        if not form.typed and form.action == form.page
    }
    takes_files = {
        name: form
        for name, form in takes_files.items()
        if soup_of(world.client(form.role).get(form.page)).select("[type=file]")
    }
    assert takes_files.keys() == FILES.keys()
    for name, form in takes_files.items():
        client, before = world.client(form.role), stored()
        good, bad = (soup_of(previewed(client, form.page, content)) for content in FILES[name])
        assert good.select("form.callout button") and not bad.select("form.callout button"), name
        assert len(bad.select(".notice.error li")) == 2, name
        assert stored() | {"Upload": None} == before | {"Upload": None}, name
