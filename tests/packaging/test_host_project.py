"""Someone else's project installs the wheel, and runs its own server, Redis and Celery worker."""

import json
import re
from urllib.parse import parse_qs, urldefrag, urljoin, urlsplit

import pytest
import requests
from bs4 import BeautifulSoup

from scoring.results import Bundle, verify
from tests.servers import Redis, spare_port

from .installing import HERE, Installation, build
from .visiting import Visitor, assets_of

PREFIX = "/games/forecasting/"
CUP = "tournaments/cup/"
LOCALISED = re.compile("[⎖⌇]")  # see the project's config/formats
FOR_READING = {"aria-label", "title"}
PERCENTS = {"ada": (90, 10), "ben": (70, 30), "cy": (20, 80)}  # on the two questions that resolve yes and no
ANNULLED = 10  # questions before those, so that numbers in addresses have two digits


@pytest.fixture
def club(wheel, tmp_path):
    mechanism = build(HERE / "sample_mechanism", "wheel", tmp_path / "mechanism")
    with Redis() as redis, Installation(tmp_path, wheel, mechanism) as club:
        port = spare_port()
        club.url = f"http://127.0.0.1:{port}{PREFIX}"
        club.environment |= {"CLUB_BROKER_URL": redis.url, "CLUB_URL": f"http://127.0.0.1:{port}"}
        club.add_project("host_project")
        club.run("python", "manage.py", "enrol", "root", "hal", *PERCENTS)
        # No sweeper runs, so a run is done only if its request's own thread reached the club's broker.
        club.start("python", "-m", "celery", "-A", "config", "worker", "--pool", "solo", "--without-mingle")
        server = club.start("python", "-u", "manage.py", "runserver", "--noreload", f"127.0.0.1:{port}")
        club.wait_for(lambda: Visitor(club.url).fetch("/"), ignoring=requests.ConnectionError)
        assert "identified no issues (0 silenced)" in server.log.read_text()
        yield club


def test_a_host_project_plays_a_tournament_to_a_published_result(club):
    assert club.run("python", "manage.py", "score") == "The club leads 2–1.\n"
    visitor, host = Visitor(club.url), signed_in(club, "hal")
    assert urlsplit(visitor.fetch("new/").url).path == "/door/"
    create_tournament(host)
    entrants = {handle: enter(signed_in(club, handle), handle) for handle in PERCENTS}
    assert entrants["ada"].get(urljoin(club.url, "new/")).status_code == 403
    assert {"/t/cup/forecast/", "/t/cup/questions/N/"} <= browse(entrants["ada"])

    resolve(club, host)
    check_the_sample_mechanism(visitor)
    assert "Ben" in host.page("t/cup/host/entrants/?q=ben").select_one("table").text
    assert {"/t/cup/host/publish/", "/t/cup/host/questions/N/resolve/"} <= browse(host, "t/cup/host/")

    publish(club, host)
    assert "Ada" in visitor.page("t/cup/result/").text
    assert {"/t/cup/result/", "/t/cup/leaderboard/N/"} <= browse(entrants["ada"], "t/cup/", within="t/cup/")
    bundle = visitor.fetch("t/cup/result/1/bundle.zip").content
    assert verify(Bundle.from_bytes(bundle)).ok  # here, where the sample mechanism is not installed
    check_signals(club)
    play_a_live_round(club, host)

    check_the_admin(signed_in(club, "root"))
    delete_in_the_admin(host, "ada", entrants["ada"])
    assert visitor.api(f"{CUP}leaderboard/?mechanism=standard")["results"][0]["forecaster"].startswith(
        "Anonymous"
    )
    assert visitor.fetch("t/cup/result/1/bundle.zip").content == bundle
    assert {run["state"] for run in host.api(f"{CUP}runs/")["results"]} <= {"done", "running", "pending"}


def signed_in(club, handle):
    member = Visitor(club.url)
    member.submit("/door/", {"username": handle, "password": handle})
    return member


def create_tournament(host):
    host.api("tournaments/", {"slug": "cup", "title": "The Cup", "mechanism": "womac", "prizes": [123456]})
    questions = [{"key": f"void{n}", "title": "Which?", "options": ["A", "B"]} for n in range(ANNULLED)]
    questions += [{"key": "rain", "title": "Rain?"}, {"key": "snow", "title": "Snow?"}]
    questions += [{"key": "depth", "title": "How deep?", "lower": 1000.5, "upper": 3000.5, "private": True}]
    host.api(f"{CUP}questions/batch/", {"questions": questions})


def enter(member, handle):
    """Two forecasts by the form, and one by a bot's token."""
    member.submit("t/cup/join/", {"name": handle.title()})
    typed = {f"forecast-{ANNULLED + n}-0": percent for n, percent in enumerate(PERCENTS[handle], start=1)}
    assert "2" in member.submit("t/cup/forecast/", typed).select_one(".notice.success").text
    token = re.search(r"\b[0-9a-f]{64}\b", str(member.submit("account/tokens/", {"name": "Bot"})))[0]
    bot = Visitor(member.url)
    bot.headers["Authorization"] = f"Bearer {token}"
    stored = bot.api(f"{CUP}forecasts/", {"question": "depth", "value": 1000.5 + 10 * PERCENTS[handle][0]})
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", stored["made_at"])
    return member


def resolve(club, host):
    endings = [{"question": f"void{n}", "annulled": True, "reason": "Unclear."} for n in range(ANNULLED)]
    outcomes = {"rain": "yes", "snow": "no", "depth": 2000.5}
    endings += [{"question": key, "outcome": outcome, "known_at": "now"} for key, outcome in outcomes.items()]
    host.api(f"{CUP}resolutions/", {"resolutions": endings})
    club.wait_for(lambda: not host.api(f"{CUP}leaderboard/?board=private")["updating"], every=0.25)


def check_the_sample_mechanism(visitor):
    board = visitor.api(f"{CUP}leaderboard/?mechanism=capped")["results"]
    scores = {entry["forecaster"]: entry["score"] for entry in board}
    assert scores == pytest.approx({"Ada": 0.01, "Ben": 0.09, "Cy": 0.5})  # Cy's 0.64 is capped
    page = visitor.page("t/cup/leaderboard/?mechanism=capped")
    assert "Capped" in page.select_one(".mechanisms [aria-current]").text
    explanation = visitor.page(page.find("a", string="Cy")["href"])
    assert "Capped" in explanation.select_one("[aria-current=true]").text
    [row] = [row.text for row in explanation.select("tbody tr") if "Rain?" in row.text]
    assert re.search(r"0.5000.*0.2500", row, re.DOTALL)  # its loss, and its part of the score
    assert "One disaster does not end" in visitor.page("mechanisms/capped/").text
    assert len(visitor.api(f"{CUP}leaderboard/?mechanism=shortlist")["results"]) == 3


def publish(club, host):
    host.api(f"{CUP}review/", {})
    club.wait_for(lambda: not host.api(f"{CUP}review/")["obstacles"], every=0.25)
    for path, stage in (("seals/", "sealed"), ("results/", "published")):
        host.api(f"{CUP}{path}", {})
        club.wait_for(lambda stage=stage: host.api(CUP)["stage"] == stage, every=0.25)


def check_signals(club):
    log = club.cwd / "signals.log"
    club.wait_for(lambda: "result_published" in log.read_text())
    heard = [json.loads(line) for line in log.read_text().splitlines()]
    assert {(slug, in_transaction) for _, slug, _, in_transaction in heard} == {("cup", False)}
    assert {name: arguments for name, _, arguments, _ in heard} == {
        "forecast_accepted": ["entrant", "forecasts"],
        "question_resolved": ["question", "resolution"],
        "board_updated": ["board"],
        "result_published": ["result"],
    }


def play_a_live_round(club, host):
    def press(**values):
        at = host.page("t/room/present/").main["data-at"]
        screen = host.submit("t/room/present/", {"at": at, **values})
        assert [each for each in screen.select("*") if LOCALISED.search(str(each.attrs))] == []

    settings = {"mechanism": "standard", "walk_ins": True, "crowd": "closed"}
    host.api("tournaments/", {"slug": "room", "title": "The Room", **settings})
    host.api("tournaments/room/questions/", {"title": "Heads?", "draft": True})
    phone = Visitor(club.url)
    phone.submit(phone.fetch(host.api("tournaments/room/door/")["url"]).url, {"name": "Sam"})
    assert "Sam" in host.page("t/room/present/").select_one(".names").text
    press(seconds=600)
    form = phone.page("t/room/live/").select_one("form.item")
    shown = {each["name"]: each.get("value", "") for each in form.select("input[name]")}
    phone.fetch(form["action"], "POST", data=shown | {"forecast-1-0": 70})
    for pressed in {}, {"outcome": "yes"}, {}, {}, {}:
        press(**pressed)
    club.wait_for(lambda: phone.fetch("t/room/live/step/").json()["step"] == "podium", every=0.25)
    assert phone.page("t/room/live/").select_one("[data-place]").text == "1."  # the club is German


def check_the_admin(root):
    lists = [link["href"] for link in root.page("/admin/").select(".app-competitions th a")]
    assert [address.split("/")[-2] for address in lists] == ["auditentry", "entrant", "run", "tournament"]
    for address in lists:
        record = root.page(f"{address}?q=cup").select_one("#result_list tbody a")["href"].partition("?")[0]
        assert not root.page(record).select("#content :is(input:not([type=hidden]), select, textarea)")
        for change in (record, record.replace("/change/", "/delete/"), f"{address}add/"):
            form = {"csrfmiddlewaretoken": root.cookies["csrftoken"], "post": "yes"}
            refusal = root.post(urljoin(root.url, change), form)
            assert refusal.status_code == 403 and "CSRF" not in refusal.text


def delete_in_the_admin(staff, handle, member):
    assert not staff.page("/admin/").select(".app-competitions")  # staff are not administrators
    assert staff.get(urljoin(staff.url, "/admin/competitions/run/")).status_code == 403
    record = staff.page("/admin/members/member/").find("a", string=handle)["href"]
    staff.submit(record.replace("/change/", "/delete/"), {})
    assert not staff.page("/admin/members/member/").find("a", string=handle)
    assert member.get(urljoin(member.url, "api/v1/me/")).status_code == 401


def browse(member, start="", within=None):
    """Follow links to one page of each kind, and return the kinds. Each must sit well in the club's site."""
    within = urljoin(member.url, start if within is None else within)
    waiting, seen, assets = [urljoin(member.url, start)], set(), set()
    while waiting:
        address = waiting.pop()  # the last link has the longest number
        parts = urlsplit(address)
        kind = re.sub(r"/\d+/", "/N/", parts.path), frozenset(parse_qs(parts.query))
        if kind in seen:
            continue
        seen.add(kind)
        response = member.get(address, timeout=120)
        assert response.status_code in (200, 403), address  # a refusal is a page too
        if "html" in response.headers["Content-Type"]:
            page = BeautifulSoup(response.text, "html.parser")
            check_page(page, address)
            assets |= assets_of(page)
            links = (urldefrag(urljoin(address, link["href"])).url for link in page.select("a[href]"))
            waiting += [link for link in links if link.startswith(within)]
    assert "/assets/club.css" in assets and "/assets/competitions/site.css" not in assets
    assert all(member.fetch(asset).content for asset in assets)
    return {"/" + path.removeprefix(PREFIX) for path, _ in seen}


def check_page(page, address):
    assert page.select_one("#club") and page.title.text.endswith("| Der Klub"), address
    for element in page.select(".brierpatch *"):
        for name, value in element.attrs.items():
            assert name in FOR_READING or not LOCALISED.search(str(value)), (address, name, value)
            if name in ("href", "action", "hx-get") and value.startswith("/"):
                assert value.startswith((PREFIX, "/door/")), (address, value)
