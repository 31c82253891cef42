import json

from competitions.models import Run
from tests.competitions.api.calls import Caller, T
from tests.factories import host_of, make_user, work
from tests.publishing import publish, with_test_beacon
from tests.results.test_chain import sign

from .worlds import ended, verified, with_copies


def test_a_lottery_is_reviewed_sealed_drawn_published_and_corrected_through_rest(set_clock, tmp_path):
    tournament, _, entrants = with_copies(mechanism="ftrl", prizes=[1000])
    host, entrant, visitor = Caller(host_of(tournament)), Caller(entrants[1].user), Caller()

    def started(path, kind):
        assert host.send("POST", T + path).status_code == 202
        with with_test_beacon():
            work(Run.Kind.SCORING, kind)

    assert host.refused("POST", T + "seals/") == (409, "review_missing", "review")
    started("review/", Run.Kind.REVIEW)
    assert host.get(T + "review/")["undecided"] == 2
    pair, trio = sorted(host.get(T + "review/groups/")["results"], key=lambda group: len(group["members"]))
    pair, trio = (f"{T}review/groups/{group['key']}/decision/" for group in (pair, trio))
    assert host.refused("PUT", pair, {"decision": "keep", "spared": [2]}) == (400, "invalid", "spared")
    host.ok("PUT", pair, {"decision": "keep"})
    host.ok("PUT", trio, {"decision": "disqualify", "reason": "One person", "spared": [1, 9]})
    work(Run.Kind.SCORING, Run.Kind.REVIEW)
    assert host.get(T + "review/")["obstacles"] == []
    assert host.listed(T + "review/groups/", "decision") == ["keep", "keep"]

    started("seals/", Run.Kind.SEAL)
    [seal] = visitor.get(T + "seals/")["results"]
    receipt = entrant.get(T + "seals/1/receipt/")
    assert (receipt["digest"], receipt["entrant"]) == (seal["digest"], 2)
    assert host.refused("POST", T + "results/") == (409, "no_randomness")
    assert visitor.refused("GET", T + "randomness/")[0] == 404
    set_clock(tournament.seals.get().round_at)
    assert host.refused("PUT", T + "randomness/", {"value": sign(1)}) == (400, "bad_randomness", "value")
    host.ok("PUT", T + "randomness/", {"value": sign(seal["round"])})
    assert visitor.get(T + "randomness/") == {"value": sign(seal["round"])}
    started("results/", Run.Kind.PUBLISH)

    result, places = visitor.get(T + "results/1/"), visitor.get(T + "results/1/places/")["results"]
    assert result["podium"] == places and [place["cents"] for place in places] == [1000, 0, 0]
    contenders = {each["mechanism"]: each for each in result["contenders"]}
    for name in "standard", "womac", "elf", "ftrl":
        leaders = [leader["number"] for leader in contenders[name]["leaders"]]
        best = visitor.listed(f"{T}leaderboard/?mechanism={name}", "number")
        assert leaders == best[: 3 if name in ("elf", "ftrl") else 1]
    assert contenders["ftrl"]["error"] == 0 < contenders["elf"]["error"] < 0.01
    bundle = visitor.send("GET", T + "results/1/bundle/").getvalue()
    said = verified(tmp_path, bundle, json.dumps(receipt).encode())
    assert f"First: entrant {places[0]['number']}." in said
    assert entrant.listed(T + "results/1/me/", "units") == [each["units"] for each in receipt["standing"]]

    host.ok("POST", T + "corrections/", {"reason": "A second look"})
    assert visitor.listed(T + "corrections/", "reason") == ["A second look"]
    started("seals/", Run.Kind.SEAL)
    started("results/", Run.Kind.PUBLISH)
    assert visitor.listed(T + "results/", "version") == [2, 1]
    assert visitor.get(T + "results/2/places/")["results"] == places


def test_only_hosts_act_and_only_entrants_have_receipts():
    tournament, _, entrants = ended()
    publish(tournament)
    entrant, stranger = Caller(entrants[0].user), Caller(make_user())
    for_hosts = ["GET review/", "POST review/", "GET review/groups/", "PUT review/groups/a/decision/"]
    for call in [*for_hosts, "POST seals/", "PUT randomness/", "POST results/", "POST corrections/"]:
        method, path = call.split()
        assert entrant.refused(method, T + path, {}) == (403, "hosts_only")
    for path in "seals/1/receipt/", "results/1/me/":
        assert (Caller().refused("GET", T + path)[0], stranger.refused("GET", T + path)[0]) == (401, 404)
    for path in "seals/2/receipt/", "results/0/", f"results/{10**30}/", f"seals/{10**30}/receipt/":
        assert entrant.refused("GET", T + path)[0] == 404
