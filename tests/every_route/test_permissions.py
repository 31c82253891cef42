"""Who may use each route. A route with no rule here fails."""

import re
from itertools import product

import pytest

from tests.competitions.api.calls import Caller
from tests.factories import as_bot

from .routes import all_routes
from .world import FORMATS, QUESTIONS, build_world, published_world, trial

pytestmark = [pytest.mark.django_db, pytest.mark.either_database]

ADMINISTRATORS = {"administrator"}
HOSTS = ADMINISTRATORS | {"host"}
ANY_HOST = HOSTS | {"other host"}
ENTRANTS = {"entrant"}
FORECASTERS = ENTRANTS | HOSTS  # in a test set, only the entrants
ACCOUNTS = ANY_HOST | ENTRANTS | {"outsider", "observer"}
ANYONE = ACCOUNTS | {"visitor"}
NEWCOMERS = {"outsider", "entrant", "other host"}  # an entrant is told that they have already entered

WRITES = ("post", "put", "patch", "delete")


def rule(names, read=None, write=None):
    """None means that the route takes no such request."""
    return dict.fromkeys(names.split(), (read, write))


RULES = {
    # Accounts
    **rule("account_signup account_login account_logout account_reset_password", ANYONE, ANYONE),
    **rule("account_inactive account_reset_password_done account_email_verification_sent", ANYONE),
    **rule("account_reset_password_from_key account_confirm_email first_host opt_out", ANYONE, ANYONE),
    **rule("account_change_password profile delete_data tokens api_me", ACCOUNTS, ACCOUNTS),
    **rule("account_request_login_code account_confirm_login_code", ANYONE, ANYONE),
    **rule("openid_connect_login openid_connect_callback", ANYONE),
    **rule("account_set_password bots waiting_entries", ACCOUNTS, ACCOUNTS),
    **rule("rank_entry", None, ACCOUNTS),
    **rule("delete_bot", None, ENTRANTS),  # the bot is the entrant's
    **rule("own_data", ACCOUNTS),
    **rule("send_confirmation revoke_token api_claims", None, ACCOUNTS),
    **rule("people", ADMINISTRATORS),
    **rule("change_hosting issue_reset_link", None, ADMINISTRATORS),
    # Track records
    **rule("track_record track_record_csv api_track_record api_track_record_csv", ACCOUNTS),
    **rule("share_record api_record_link", ACCOUNTS, ACCOUNTS),
    **rule("shared_record shared_record_csv api_shared_record", ANYONE),
    # The site
    **rule("home mechanisms mechanism playground api_reference api_root api_schema api_mechanisms", ANYONE),
    **rule("api_unknown", ANYONE, ANYONE),
    **rule("planner", ANY_HOST),
    **rule("new_tournament import", ANY_HOST, ANY_HOST),
    **rule("import_progress", {"host"}),  # who began it
    **rule("api_tournaments", ANYONE, ACCOUNTS),  # whether they may host is checked with the body
    # Reading a tournament
    **rule("tournament rules question crowd leaderboard leaderboard_csv explanation result", ANYONE),
    **rule("api_leaderboard api_explanation api_crowd api_amendments api_offer", ANYONE),
    **rule("api_tournament api_questions api_question", ANYONE, HOSTS),
    **rule("result_version bundle api_result api_places api_bundle", ANYONE),
    **rule("api_seals api_randomness api_corrections api_results", ANYONE, HOSTS),
    **rule("receipt own_sealed_forecasts api_receipt api_sealed_forecasts", ENTRANTS),
    **rule("api_live_crowd api_crowd_forecasts api_reasoning crowd_csv crowd_embed crowd_record", ANYONE),
    **rule("embed preview logo accent", ANYONE),
    # Series
    **rule("series api_series_table", ANYONE),
    **rule("new_series series_entries", ACCOUNTS, ACCOUNTS),
    **rule("api_all_series", ANYONE, ACCOUNTS),  # the body names the tournaments
    **rule("api_series", ANYONE, HOSTS),
    **rule("host_series", HOSTS, HOSTS),
    **rule("series_gradebook api_series_gradebook", HOSTS),
    **rule("series_tournaments api_series_tournament", None, HOSTS),
    **rule("api_own_linking", None, ENTRANTS),
    # Metaculus' API
    **rule("api_metaculus_root api_metaculus_me api_metaculus_posts api_metaculus_post", ACCOUNTS),
    **rule("api_metaculus_comments", ACCOUNTS),
    **rule("api_metaculus_forecasts api_metaculus_comment", None, ACCOUNTS),  # the body names the tournament
    **rule("api_metaculus_unknown", ANYONE, ANYONE),
    # Entering it. A visitor's post only shows the page again.
    **rule("join invitation claim", ANYONE, ANYONE),
    **rule("by_code", ANYONE),
    **rule("keep_entry", ANYONE, ANYONE),  # it acts only on a walk-in that the browser holds
    **rule("api_door", HOSTS, HOSTS),
    **rule("door api_nickname", None, HOSTS),
    **rule("live", ANYONE - HOSTS - {"observer"}, ANYONE - HOSTS - {"observer"}),
    **rule("api_join api_accept", None, NEWCOMERS),
    **rule("forecast upload api_forecasts", FORECASTERS, FORECASTERS),
    **rule("upload_template", FORECASTERS),
    **rule("own_record entry_forecasts api_own_entry", ENTRANTS),
    **rule("api_forecast_batch", None, FORECASTERS),
    **rule("rename_entry", ENTRANTS, ENTRANTS),
    **rule("api_own_entrant", None, ENTRANTS),
    # Proposed questions
    **rule("proposals", ENTRANTS, ENTRANTS),
    **rule("api_proposals", FORECASTERS, ENTRANTS),
    **rule("withdraw_proposal api_withdraw_proposal", None, ENTRANTS),
    **rule("review_proposals", HOSTS),
    **rule("review_proposal", HOSTS, HOSTS),
    **rule("decline_proposal api_decline_proposal api_accept_proposal", None, HOSTS),
    # Live rounds
    **rule("present api_live", HOSTS, HOSTS),
    **rule("live_step", ANYONE),
    **rule("live_forecast", ENTRANTS, ENTRANTS),
    # Discussion
    **rule("discussion comment api_comments api_question_comments", ANYONE, ENTRANTS | HOSTS),
    **rule("api_comment", None, ENTRANTS | HOSTS),
    **rule("moderate api_moderation", HOSTS, HOSTS),
    **rule("api_waiting_comments", HOSTS),
    # Teams and test sets
    **rule("team submit api_team api_submissions", ENTRANTS, ENTRANTS),
    **rule("leave_team choose_final unchoose_final api_team_link api_final", None, ENTRANTS),
    **rule("join_team", ANYONE, ANYONE),  # once it is published, all are told that teams are fixed
    **rule("api_join_team", None, ACCOUNTS),
    **rule("data_file sample_submission api_sample_submission", ACCOUNTS - {"observer"}),  # its entry is open
    **rule("api_files api_file", ACCOUNTS - {"observer"}, HOSTS),
    **rule("solution api_solution", HOSTS, HOSTS),
    **rule("add_data_file delete_data_file api_uploads", None, HOSTS),
    **rule("api_upload", HOSTS, HOSTS),
    **rule("deadline api_private_board api_rounds", HOSTS, HOSTS),
    **rule("open_private_board release_round remove_member api_member_removal", None, HOSTS),
    **rule("api_members", HOSTS),
    **rule("released_targets api_released_targets", ANYONE),
    **rule("baselines api_baselines api_baseline", HOSTS, HOSTS),
    **rule("delete_baseline", None, HOSTS),
    **rule("baseline_file submission_log submission_log_csv submission_file", HOSTS),
    **rule("api_submission_log api_submission_file api_export_submissions api_export_gradebook", HOSTS),
    # Hosting it
    **rule("console roster roster_csv runs audit_log export publish", HOSTS),
    **rule("new_question edit_question add_from_file resolve_from_file resolve manage_entrant", HOSTS, HOSTS),
    **rule("reopen remove_host invitations settings experiments api_invitations", HOSTS, HOSTS),
    **rule("delete_question annul undo_resolution revoke_invitation", None, HOSTS),
    **rule("claim_links", HOSTS, HOSTS),
    **rule("groups_from_file api_group_list api_entrant_group", None, HOSTS),
    **rule("api_reopen retry_run", None, HOSTS),
    **rule("cancel_experiment api_cancel_experiment", None, HOSTS),
    **rule("api_cutoff api_runs api_experiment api_roster api_entrant api_hosts api_audit_log", HOSTS),
    **rule("api_export_questions api_export_forecasts", HOSTS),
    **rule("api_question_batch api_resolution api_resolution_batch api_retry api_experiments", None, HOSTS),
    **rule(
        "api_entrant_status api_bot_label api_claim_link api_invitation api_mailing api_host", None, HOSTS
    ),
    **rule("start_review decide_group seal publish_result open_correction api_group_decision", None, HOSTS),
    **rule("finish close_question", HOSTS, HOSTS),
    **rule("api_finish api_close_question", None, HOSTS),
    **rule("withdraw_correction api_withdrawal", None, HOSTS),
    **rule("api_review", HOSTS, HOSTS),
    **rule("api_groups api_observers", HOSTS),
    **rule("clarify api_clarifications hide_reasoning api_hide_reasoning", None, HOSTS),
    **rule("announce share webhooks annul_rest copy_tournament delete_tournament", HOSTS, HOSTS),
    **rule("mail_results test_webhook delete_webhook", None, HOSTS),
    **rule("remove_observer api_observer", None, HOSTS),
}
# The test has no working link or token for these, so those who may use them find nothing.
NOT_FOUND = {"first_host", "account_confirm_email", "revoke_token", "api_unknown", "api_metaculus_unknown"}
NOT_FOUND |= {"released_targets", "api_released_targets"}  # this world has no rounds
NOT_FOUND |= {"openid_connect_login", "openid_connect_callback"}


def answers(client, path, methods):
    """Responses by method, leaving out the methods that the route does not take."""
    body = {"data": "{}", "content_type": "application/json"}
    responses = {
        method: trial(client, method, path, **({} if method == "get" else body)) for method in methods
    }
    return {method: response for method, response in responses.items() if response.status_code != 405}


def turned_away(response):
    to_sign_in = response.status_code == 302 and response.url.startswith("/accounts/login/?next=")
    return to_sign_in or response.status_code in (401, 403)


def test_every_route_has_a_rule_and_every_rule_a_route():
    assert sorted(route.short_name for route in all_routes()) == sorted(RULES)


def test_each_role_gets_exactly_what_its_rule_says(smtp):
    world, wrong = published_world(mechanism="elf"), []
    for role in ANYONE:
        client = world.client(role)
        for visit in world.visits():
            name, path = visit.name, visit.path
            for methods, allowed in zip((["get"], WRITES), RULES[name], strict=True):
                if allowed is FORECASTERS and visit.format != QUESTIONS:
                    allowed = ENTRANTS
                responses = answers(client, path, methods)
                if bool(responses) != (allowed is not None) and role == "host":
                    wrong.append((path, methods, "is taken" if responses else "is not taken"))
                for method, response in responses.items():
                    let_in = not turned_away(response) and (response.status_code != 404 or name in NOT_FOUND)
                    if let_in != (role in (allowed or ())):
                        wrong.append((path, method, role, response.status_code))
    assert not wrong, "\n".join(map(str, wrong))


def test_a_teams_link_tells_hosts_and_observers_at_once_that_they_cannot_enter():
    world = build_world()
    paths = [visit.path for visit in world.visits() if visit.name == "join_team"]
    for path in paths:
        assert {role for role in ANYONE if turned_away(world.client(role).get(path))} == HOSTS | {"observer"}
    assert len(paths) == len(FORMATS)


def test_a_bots_token_opens_only_what_a_visitor_or_an_entrant_may_do_whoever_owns_it():
    world, wrong = published_world(mechanism="elf"), []
    for owner in "host", "administrator", "observer":
        bot = Caller(as_bot(world.people[owner], "Bot")).client
        for visit in filter(lambda each: each.name.startswith("api_"), world.visits()):
            name, path = visit.name, visit.path
            for methods, allowed in zip((["get"], WRITES), RULES[name], strict=True):
                for method, response in answers(bot, path, methods).items():
                    if not turned_away(response) and allowed != ANYONE:
                        wrong.append((name, method))
    for_entrants = "me", "receipt", "sealed_forecasts", "files", "file", "sample_submission"
    assert set(wrong) == {(f"api_{name}", "get") for name in for_entrants}


def test_only_the_embeds_may_be_framed():
    world, framed = published_world(), set()
    for visit in world.visits():
        headers = world.client("entrant").get(visit.path).headers
        if (
            "frame-ancestors 'none'" not in headers["Content-Security-Policy"]
            or "X-Frame-Options" not in headers
        ):
            framed.add(visit.name)
    assert framed == {"embed", "crowd_embed"}


@pytest.mark.parametrize("role", ["visitor", "outsider", "other host"])
def test_to_outsiders_a_members_only_tournament_is_one_that_does_not_exist(role):
    world = published_world(visibility="members")
    client = world.client(role)
    for route, format in product(all_routes(), FORMATS):  # a 404 must not give the format away either
        path = world.paths(route, format)[0]
        if "slug" in route.parameters:
            real, absent = (
                answers(client, each, ["get", *WRITES])
                for each in (path, re.sub("/cup/|/set/", "/nil/", path))
            )
            assert real.keys() == absent.keys() != set()
            for method, response in real.items():
                assert (response.status_code, len(response.body)) == (404, len(absent[method].body)), path
    for path in f"posts/{world.arguments[QUESTIONS]['post'][0]}/", "posts/?tournaments=cup":
        assert world.client(role).get(f"/api/metaculus/{path}").status_code in (401, 404)
    for listing in ("/", "/api/v1/tournaments/"):
        assert "/cup/" not in client.get(listing).text and '"cup"' not in client.get(listing).text
    assert world.client("entrant").get("/t/cup/").status_code == 200


def test_an_unlisted_tournament_opens_by_its_link_but_is_not_listed():
    world = build_world(visibility="unlisted")
    assert "/t/cup/" not in world.client("outsider").get("/").text
    assert "/t/cup/" in world.client("entrant").get("/").text
    assert world.client("visitor").get("/t/cup/").status_code == 200
