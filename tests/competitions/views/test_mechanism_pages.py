from dataclasses import replace

import numpy as np
import pytest

from competitions.experiments.examples import (
    MOST_QUESTIONS,
    NAMES,
    Example,
    ExampleQuestion,
    chances_beforehand,
)
from scoring import registry
from scoring.lab.enumeration import exact_chance
from scoring.lab.worlds import PLAYED
from tests.pages import figures, says, soup_of, text_of

pytestmark = pytest.mark.django_db

PLAYGROUND = "/playground/"


def rows_of(response, table):
    rows = soup_of(response).select(f"#{table} tbody tr")
    return {row.th.text: [cell.get_text(" ", strip=True) for cell in row.select("td")] for row in rows}


def typed_in(response):
    form = soup_of(response).select_one("form.playground")
    chosen = {field["name"]: field.select_one("[selected]")["value"] for field in form.select("select")}
    return {field["name"]: field["value"] for field in form.select("input")} | chosen


def test_the_comparison_links_to_a_page_of_its_own_words_for_every_mechanism(client):
    links = [link["href"] for link in soup_of(client.get("/mechanisms/")).select("tbody th a")]
    assert links == [f"/mechanisms/{name}/" for name in registry.mechanisms()]
    for mechanism in registry.BUILT_IN:
        page = client.get(f"/mechanisms/{mechanism.name}/")
        assert page.templates[0].name == f"competitions/mechanisms/{mechanism.name}.html"
        assert all(option.name in text_of(page) for option in mechanism.options)
        assert soup_of(page).select("h2:not(#words)")[-1].text == "Formulas"
        assert soup_of(page).select_one("figure, h2")["data-says"] == "picture"
    assert client.get("/mechanisms/luck/").status_code == 404


def test_the_worked_examples_match_sums_done_by_hand_and_the_words_around_them(client):
    standard, womac, blend, elf, ftrl = (
        rows_of(client.get(f"/mechanisms/{name}/"), "example-scores") for name in PLAYED
    )
    assert standard["Ada"][0] == f"{(0.3**2 + 0.3**2 + 0.4**2) / 3:.4f}"
    assert womac["Ada"][0] == f"{(0.175**2 + 0.2**2 + 0.175**2) / 3:.4f}"  # her panel is Cy and Di
    assert float(blend["Ada"][0]) == pytest.approx(0.85 * 0.34 / 3 + 0.15 * 0.10125 / 3, abs=5e-5)
    assert (standard["Di"][1], womac["Cy"][1]) == ("1st", "1st")
    assert max(elf, key=lambda name: elf[name][1]) == "Di" and float(elf["Di"][1][:-1]) < 50
    assert all(abs(float(chance[:-1]) - 25) < 1 for chance, _ in ftrl.values())


@pytest.mark.parametrize("explain", [registry.get("standard").explain, None])
def test_a_mechanism_with_no_template_gets_a_page_from_the_registry(client, monkeypatch, explain):
    name = f"plain-{explain is None}"
    extra = replace(registry.get("standard"), name=name, weakness="It <b>sulks</b>.", explain=explain)
    monkeypatch.setitem(registry._load()[0], name, extra)
    page = client.get(f"/mechanisms/{name}/")
    assert "It <b>sulks</b>." in text_of(page) and "nothing-proved" in says(page)
    assert rows_of(page, "example-scores")["Di"] == ["0.0033", "1st"]
    assert "It <b>sulks</b>." in text_of(client.get("/mechanisms/"))


def test_the_playground_opens_on_the_coin_where_honesty_loses(client):
    page = client.get(PLAYGROUND)
    chances = rows_of(page, "beforehand")
    assert [chances[name][0] for name in ("Ada", "Ben", "Cy")] == ["0.0%", "50.0%", "50.0%"]
    assert chances["Ada"][1:4] == ["–", "0.0%", f"{(1 + 0.75 - 0.59) / 3:.1%}"]
    assert figures(page, "refusal") == {"3", "2", "1"}

    bold = rows_of(client.get(PLAYGROUND, typed_in(page) | {"Ada1": 100}), "beforehand")["Ada"]
    assert bold[0] == "50.0%" and float(bold[3][:-1]) < float(chances["Ada"][3][:-1])


def test_one_click_adds_the_question_that_womac_needs(client):
    page = client.get(PLAYGROUND)
    button = soup_of(page).select_one("#played button")
    grown = client.get(PLAYGROUND, typed_in(page) | {button["name"]: button["value"]})
    assert rows_of(grown, "afterwards")["Ada"][1] == "Wins 0.1600"
    assert typed_in(grown).items() > typed_in(page).items()


def test_the_playground_stops_growing_at_its_limits(client):
    fields = typed_in(client.get(PLAYGROUND))
    for change in ["Add a forecaster"] * 3 + ["Add a question"] * 4:
        fields = typed_in(client.get(PLAYGROUND, fields | {"change": change, "outcome5": "no", "Ada5": 1}))
    assert len(fields) == MOST_QUESTIONS * (len(NAMES) + 2)
    for change in ["Remove a question", "Remove a forecaster"] * 4:
        fields = typed_in(client.get(PLAYGROUND, fields | {"change": change}))
    assert fields.keys() == {"Ada1", "Ben1", "truth1", "outcome1"}


@pytest.mark.parametrize("wrong", ["", "101", "-1", "nan", "1.5", "<b>", "9" * 5000])
def test_a_bad_number_is_named_and_the_rest_are_kept(client, wrong):
    fields = typed_in(client.get(PLAYGROUND)) | {"Ben1": wrong, "Cy1": "77", "change": "Add a question"}
    page = client.get(PLAYGROUND, fields)
    assert [each["id"] for each in soup_of(page).select("[role=alert] p")] == ["id_Ben1_error"]
    assert soup_of(page).select_one("[name=Cy1]")["value"] == "77"


@pytest.mark.parametrize("name", PLAYED)
def test_chances_agree_with_the_laboratorys_enumeration(name):
    example = Example(
        (ExampleQuestion((80, 35, 35), True, truth=70), ExampleQuestion((10, 60, 100), True, truth=20))
    )
    forecasts = np.array([toss.forecasts for toss in example.questions]) / 100
    expected = [exact_chance(np.roll(forecasts, -first, axis=1), [0.7, 0.2], name) for first in range(3)]
    assert chances_beforehand(example, name) == pytest.approx(expected)


def test_results_follow_typing_without_a_reload(live_server, new_page):
    page = new_page()
    page.goto(live_server.url + PLAYGROUND)
    page.fill("[name=Ada1]", "100")
    page.locator("#beforehand tbody tr:first-child td:nth-of-type(1)", has_text="50.0%").wait_for()
    assert page.evaluate("document.activeElement.name") == "Ada1"
    page.click("#played button")
    page.locator("[name=Ada2]").wait_for()
    assert page.input_value("[name=Ada2]") == "100"
