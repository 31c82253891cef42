import random
import warnings
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from competitions.core.errors import Invalid
from competitions.sharing.colours import contrast, scheme_of
from competitions.sharing.logos import set_logo
from competitions.sharing.previews import _font, _lines
from competitions.tournaments.settings import update_tournament
from tests import publishing
from tests.factories import (
    client_for,
    host_of,
    make_tournament,
    picture,
    played_tournament,
    refused,
    resolve_all,
)
from tests.pages import faults, soup_of, submit

pytestmark = pytest.mark.django_db

EMBED, SHARE = "/t/cup/leaderboard/embed/", "/t/cup/host/share/"


def names(response):
    return [cell.text for cell in soup_of(response).select("tbody th")]


def test_an_embedded_board_is_a_visitors_whoever_asks():
    cup, questions, _ = played_tournament(mechanism="standard", final_scope="private")
    assert names(client_for().get(EMBED)) == []
    resolve_all(questions)
    visitors, hosts = client_for().get(EMBED), client_for(host_of(cup)).get(EMBED + "?board=private")
    assert names(visitors) == ["Ada", "Ben", "Cy", "Di"] and hosts.content == visitors.content
    assert not hosts.cookies and "Vary" not in hosts.headers and not soup_of(hosts).select("form, script")
    assert names(client_for().get(EMBED + "?rows=2")) == ["Ada", "Ben"]
    assert len(names(client_for().get(EMBED + "?rows=²"))) == 4
    publishing.publish(cup)
    assert names(client_for().get(EMBED))[0] == "Ben"


@pytest.mark.parametrize("entry", ["open", "approval"])
def test_a_members_only_tournament_shows_nothing_elsewhere_even_to_its_host(entry):
    host = client_for(host_of(make_tournament(visibility="members", entry=entry)))
    for path in EMBED, "/t/cup/preview.png":
        response = host.get(path)
        assert response.status_code == 404 and b"The Cup" not in response.content
    assert "og:" not in host.get("/t/cup/").text


def test_a_link_has_a_preview_whose_picture_follows_the_tournament():
    cup = make_tournament(description="**Bold** & [linked](https://example.org)", prizes=[10_000])
    tags = {
        tag["property"]: tag["content"]
        for tag in soup_of(client_for().get("/t/cup/")).select("meta[property]")
    }
    assert (tags["og:title"], tags["og:description"]) == ("The Cup", "Bold & linked")
    pictures = []
    for change in {}, {"title": "Another " * 25}, {"accent": "#aa0000"}, {"title": "世界杯"}:
        update_tournament(cup, host=host_of(cup), **change)
        pictures.append(client_for().get(tags["og:image"]).content)
    set_logo(cup, picture(), host=host_of(cup))
    pictures.append(client_for().get(tags["og:image"]).content)
    assert len(set(pictures)) == 5 and {Image.open(BytesIO(each)).size for each in pictures} == {(1200, 630)}


def test_a_picture_draws_only_what_it_can_draw_properly():
    drawn = [_lines(text, _font(64), 2) for text in ("Café Кубок 🏆", "世界杯 2027", "כוס")]
    assert drawn == ["Café Кубок", "", ""]
    assert _lines("x" * 200, _font(64), 2).count("\n") == 1


def test_any_accent_is_readable_on_every_background():
    backgrounds = {
        False: ["ffffff", "f7f6f1", "eeede6", "fbe9ee", "fcf2d8", "e6effa", "e3f1e8"],
        True: ["1b221e", "121714", "252e29", "3c2029", "372e17", "1c2b3c", "1d3428", "101412"],
    }
    chance = random.Random(1)
    for colour in ["000000", "ffffff", "ffff00", "0000ff", *(chance.randbytes(3).hex() for _ in range(200))]:
        for dark, behind in backgrounds.items():
            accent, wash = scheme_of(colour, dark=dark)
            muted = tuple(bytes.fromhex("a3b0a7" if dark else "566159"))
            assert min(contrast(accent, each) for each in (wash, *map(bytes.fromhex, behind))) >= 4.5, colour
            assert contrast(muted, wash) >= 4.5, colour
    assert scheme_of("#1f6b47", dark=False).accent == (0x1F, 0x6B, 0x47)
    assert contrast((0, 0, 0), (255, 255, 255)) == pytest.approx(21)


def test_a_host_sets_a_logo_and_a_colour_and_the_file_itself_is_never_served():
    cup = make_tournament()
    host, logo = client_for(host_of(cup)), SimpleUploadedFile("logo.jpg", picture(comment=b"<script>"))
    submit(host, SHARE, {"accent": "#AA0000", "logo": logo})
    page = soup_of(client_for().get("/t/cup/"))
    served = client_for().get(page.select_one("img.logo")["src"])
    assert Image.open(BytesIO(served.content)).size == (640, 213) and b"script" not in served.content
    assert "#aa0000" in client_for().get(page.select_one("link[href*=accent]")["href"]).text
    submit(host, SHARE, {"without_logo": "on"})
    cup.refresh_from_db()
    assert (cup.logo_digest, cup.accent) == ("", "#AA0000") and host.get("/t/cup/logo.png").status_code == 404


def test_a_bad_logo_or_colour_is_refused_and_changes_nothing():
    cup = make_tournament()
    host = client_for(host_of(cup))
    for data in b"<svg onload='x'/>", picture(kind="PNG")[:-200], picture(kind="BMP"):
        response = submit(host, SHARE, {"accent": "#aa0000", "logo": SimpleUploadedFile("logo.png", data)})
        assert faults(response) == {"logo": ["bad_picture"]}
    with refused("too_large"):
        set_logo(cup, picture((5000, 4000), "PNG"), host=host_of(cup))
    response = submit(host, SHARE, {"accent": "red}", "logo": SimpleUploadedFile("logo.jpg", picture())})
    cup.refresh_from_db()
    assert faults(response) == {"accent": ["bad_colour"]} and (cup.accent, cup.logo_digest) == ("", "")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("place", "byte"), [(65, 16), (97, 0)], ids=["a number for text", "a zero divisor"])
def test_no_error_of_pillows_escapes(place, byte):
    cup, source, exif = make_tournament(), BytesIO(), Image.Exif()
    exif.update({0x0112: 6, 0x010F: "A camera", 0x011A: 72.0})
    Image.new("RGB", (8, 4)).save(source, "JPEG", exif=exif)
    damaged = bytearray(source.getvalue())
    damaged[place] = byte
    response = submit(client_for(host_of(cup)), SHARE, {"logo": SimpleUploadedFile("logo.jpg", damaged)})
    cup.refresh_from_db()
    assert cup.logo_digest or faults(response) == {"logo": ["bad_picture"]}


def test_a_picture_with_damaged_metadata_is_redrawn_or_refused():
    cup, source, exif, chance = make_tournament(), BytesIO(), Image.Exif(), random.Random(4)
    exif.update({0x0112: 6, 0x010F: "A camera", 0x011A: 72.0})
    Image.new("RGB", (8, 4)).save(source, "JPEG", exif=exif)
    refused = 0
    for _ in range(300):
        damaged = bytearray(source.getvalue())
        for _ in range(3):
            damaged[chance.randrange(20, 110)] = chance.randrange(12)
        try:
            with warnings.catch_warnings(action="ignore"):
                set_logo(cup, bytes(damaged), host=host_of(cup))
        except Invalid:
            refused += 1
    assert 0 < refused < 300
