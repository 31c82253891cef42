"""Targets that stay with the hosts. tests/every_route/test_leaks.py checks every route for them."""

import pytest

from competitions.formats.submissions.data_uploads import add_file
from competitions.tournaments.settings import update_tournament
from tests import publishing
from tests.factories import client_for, host_of, make_entrant, make_user, refused
from tests.pages import says, text_of

from .worlds import API, SOLUTION, make_test_set, pass_deadline, send, source

pytestmark = pytest.mark.django_db


def test_it_is_a_rule_that_is_shown_before_joining_and_locks():
    cup = make_test_set(secret_targets=True)
    page = client_for(make_user()).get("/t/cup/join/")
    assert "secret" in text_of(page) and "published with the result" not in says(page)["terms"]
    send(make_entrant(cup), 1, 0, 1, 0)
    with refused("rules_locked"):
        update_tournament(cup, host=host_of(cup), secret_targets=False)


@pytest.mark.parametrize("metric", ["brier", "rmse"])
def test_only_hosts_get_the_bundle_the_breakdown_and_every_digit(set_clock, metric):
    cup = make_test_set(secret_targets=True, metric=metric, mechanism="standard")
    ada = make_entrant(cup, "Ada")
    send(ada, 1, 0, 0.876543, 0.234567)
    pass_deadline(cup, set_clock)
    publishing.publish(cup)
    entrant, host = client_for(ada.user), client_for(host_of(cup))
    for path in API + "results/1/bundle/", "/t/cup/result/1/bundle.zip":
        assert [client.get(path).status_code for client in (client_for(), entrant, host)] == [403, 403, 200]
    own, hosts = (client.get(API + "leaderboard/1/").json() for client in (entrant, host))
    assert own["summary"] is None and hosts["summary"]["costliest"]
    assert own["score"] == float(f"{hosts['score']:.6g}") != hosts["score"]
    result = entrant.get("/t/cup/result/")
    assert "secret" in says(result) and "bundle.zip" not in result.text
    assert "bundle.zip" in host.get("/t/cup/result/").text
    assert "secret" in says(entrant.get("/t/cup/leaderboard/1/"))
    assert entrant.get(API + "results/1/").json()["secret_targets"]
    with refused("is_a_solution"):
        add_file(cup, source(SOLUTION), host=host_of(cup))


def test_a_lotterys_chances_tell_no_more_digits_than_the_scores(set_clock):
    cup = make_test_set(secret_targets=True, mechanism="standard")
    send(make_entrant(cup, "Ada"), 0.6, 0.2, 0.712345, 0.234567)
    send(make_entrant(cup, "Ben"), 0.5, 0.5, 0.5, 0.5)
    pass_deadline(cup, set_clock)
    publishing.publish(cup)
    contenders = client_for().get(API + "results/1/").json()["contenders"]
    (ftrl,) = (each for each in contenders if each["mechanism"] == "ftrl")
    for chance in ftrl["winner_chance"], *(leader["chance"] for leader in ftrl["leaders"]):
        assert chance == float(f"{chance:.6g}") != 0.5
