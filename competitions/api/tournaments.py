from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from scoring import metrics, registry

from ..core import limits
from ..core.search import matches
from ..models import Entrant, Tournament
from ..people.access import Access
from ..series.consent import is_linked
from ..series.parts import part_of
from ..tournaments.listing import findable_tournaments, own_tournaments, with_counts
from ..tournaments.rules import rule_lines
from ..tournaments.settings import (
    LARGEST_PRIZE,
    MOST_PRIZES,
    create_tournament,
    delete_tournament,
    settings_of,
    update_tournament,
)
from .base import Endpoint, Who, operation
from .fields import Body, Choice, Flag, Moment, Scalar, Several, Text, Whole
from .paging import Paged, page_of, paged

OFFICIAL = [name for name, mechanism in registry.mechanisms().items() if mechanism.can_be_official]


class SettingsSerializer(Body):
    title = Text(200)
    mechanism = Choice(
        OFFICIAL,
        required=False,
        help_text="It decides the winners: by default `blend`, or `standard` for a test set.",
    )
    description = Text(limits.TEXT_LENGTH, required=False, help_text="Markdown.")
    timezone = Text(64, required=False, help_text="Such as Europe/Paris. UTC by default.")
    visibility = Choice(Tournament.Visibility.values, required=False)
    entry = Choice(Tournament.Entry.values, required=False)
    domains = Several(
        Text(limits.KEY_LENGTH),
        limits.DOMAINS,
        required=False,
        help_text="Entrants need a verified address in one.",
    )
    walk_ins = Flag(
        required=False,
        help_text="People can join on its live page with a nickname, and no account. Off by default. "
        "It needs questions, `standard`, `missed=neutral`, open entry, no domains, a crowd other than "
        "`answered` and a visibility other than `members`.",
    )
    accent = Text(7, required=False, help_text="A colour such as #1f6b47. Empty is the site's.")
    closes_at = Moment(required=False, allow_null=True, help_text="For questions with no close of their own.")
    team_size = Whole(min_value=1, max_value=limits.TEAM_SIZE, required=False, help_text="1, by default.")
    allow_proposals = Flag(required=False, help_text="Entrants can propose questions. Off by default.")
    groups = Several(
        Text(limits.GROUP_LENGTH),
        limits.GROUPS,
        required=False,
        help_text="Their names. Replacing just one renames it, and an empty list takes everyone out.",
    )
    group_label = Text(limits.GROUP_LENGTH, required=False, help_text="What one is called, such as Section.")
    entrants_choose_group = Flag(required=False, help_text="Otherwise only hosts put them in one.")
    daily_submissions = Whole(
        min_value=1,
        max_value=limits.DAILY_SUBMISSIONS,
        required=False,
        help_text="In a test set. 5, by default.",
    )
    metric = Choice(
        list(metrics.all_metrics()),
        required=False,
        help_text="What scores a test set: `brier` by default, and any other needs the mechanism `standard`. "
        "After a change, upload the solution again.",
    )
    finals = Whole(
        min_value=1,
        max_value=limits.FINALS,
        required=False,
        help_text="In a test set: the best counts. 1, by default. More need the mechanism `standard`.",
    )
    late_submissions = Flag(required=False, help_text="A test set scores files after its deadline, unranked.")
    secret_targets = Flag(required=False, help_text="A test set's targets are not published with its result.")
    targets_in_rounds = Flag(
        required=False, help_text="Hosts may release a test set's targets in rounds after its deadline."
    )
    options = serializers.DictField(
        child=Scalar(), required=False, help_text="Scoring options by name. Those left out keep their value."
    )
    final_scope = Choice(Tournament.FinalScope.values, required=False, help_text="The deciding questions.")
    crowd = Choice(Tournament.Crowd.values, required=False, help_text="When entrants see a question's crowd.")
    bots_can_win = Flag(required=False)
    prizes = Several(
        Whole(min_value=0, max_value=LARGEST_PRIZE), MOST_PRIZES, required=False, help_text="Cents, by place."
    )
    currency = Text(10, required=False)
    randomness_source = Text(200, required=False, help_text="For a lottery. Empty is the drand beacon.")


class NewTournamentSerializer(SettingsSerializer):
    slug = Text(60, help_text="Its name in addresses: letters, digits, hyphens and underscores.")
    format = Choice(
        Tournament.Format.values, required=False, help_text="It is permanent. A test set needs `closes_at`."
    )


class TournamentSerializer(serializers.Serializer):
    slug = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField()
    format = Choice(Tournament.Format.values)
    team_size = serializers.IntegerField()
    allow_proposals = serializers.BooleanField()
    groups = serializers.ListField(child=serializers.CharField())
    group_label = serializers.CharField()
    entrants_choose_group = serializers.BooleanField()
    daily_submissions = serializers.IntegerField()
    metric = serializers.CharField()
    finals = serializers.IntegerField()
    late_submissions = serializers.BooleanField()
    secret_targets = serializers.BooleanField()
    targets_in_rounds = serializers.BooleanField()
    stage = Choice(Tournament.Stage.values)
    visibility = Choice(Tournament.Visibility.values)
    entry = Choice(Tournament.Entry.values)
    domains = serializers.ListField(child=serializers.CharField())
    walk_ins = serializers.BooleanField()
    accent = serializers.CharField()
    simulated = serializers.BooleanField()
    mechanism = serializers.CharField()
    options = serializers.DictField()
    final_scope = Choice(Tournament.FinalScope.values)
    crowd = Choice(Tournament.Crowd.values)
    bots_can_win = serializers.BooleanField()
    prizes = serializers.ListField(child=serializers.IntegerField(), help_text="Cents, by place.")
    currency = serializers.CharField()
    randomness_source = serializers.CharField()
    timezone = serializers.CharField()
    closes_at = Moment(allow_null=True)
    created_at = Moment()
    sealed_at = Moment(allow_null=True)
    published_at = Moment(allow_null=True)
    entrant_count = serializers.IntegerField()
    question_count = serializers.IntegerField()


class EntrantSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    name = serializers.CharField()
    is_bot = serializers.BooleanField()
    spare_of = serializers.IntegerField(allow_null=True, help_text="The number of its owner's main entry.")
    status = Choice(Entrant.Status.values)
    reason = serializers.CharField(help_text="Why a host last changed the status.")
    group = serializers.CharField(help_text="Empty if it is in none.")
    joined_at = Moment()


class RuleSerializer(serializers.Serializer):
    heading = serializers.CharField()
    text = serializers.CharField()


class LinkedSerializer(serializers.Serializer):
    linked_in_series = serializers.BooleanField(
        allow_null=True,
        help_text="Whether its series links your entry to your others. Null with no series or no answer.",
    )


class TournamentDetailSerializer(TournamentSerializer, LinkedSerializer):
    series = serializers.CharField(allow_null=True, help_text="The slug of its series.")
    rules = RuleSerializer(many=True, help_text="What joining agrees to, in words.")
    is_host = serializers.BooleanField(help_text="Whether you host it.")
    is_observer = serializers.BooleanField()
    entrant = EntrantSerializer(allow_null=True, help_text="Your entry, if you have one.")


class TournamentFilter(Paged):
    search = Text(200, required=False, help_text="Part of the title.")
    stage = Choice(Tournament.Stage.values, required=False)
    mine = serializers.BooleanField(required=False, help_text="Only those that you host or have entered.")


def _fields(tournament: Tournament) -> dict[str, Any]:
    return vars(tournament) | settings_of(tournament)


def tournament_detail(access: Access) -> Any:
    tournament = with_counts(Tournament.objects.filter(pk=access.tournament.pk)).get()
    rules = [{"heading": heading, "text": text} for heading, text in rule_lines(tournament)]
    part = part_of(tournament)
    own = {
        "series": part and part.series.slug,
        "linked_in_series": part and is_linked(tournament, access.user),
        "rules": rules,
        "is_host": access.is_host,
        "is_observer": access.is_observer,
        "entrant": access.entrant,
    }
    return TournamentDetailSerializer(_fields(tournament) | own).data


class Tournaments(Endpoint):
    @operation(
        "list_tournaments", Who.ANYONE, query=TournamentFilter(), returns=page_of(TournamentSerializer)
    )
    def get(self, request: Request, query: dict[str, Any]) -> Any:
        """The listed ones and your own, newest first."""
        found = own_tournaments(request.user) if query.get("mine") else findable_tournaments(request.user)
        if "stage" in query:
            found = found.filter(stage=query["stage"])
        if "search" in query:
            titles = found.values_list("pk", "title")
            found = found.filter(pk__in=[pk for pk, title in titles if matches(query["search"], title)])
        return paged(
            request,
            with_counts(found),
            lambda page: [TournamentSerializer(_fields(one)).data for one in page],
        )

    @operation(
        "create_tournament",
        Who.ACCOUNT,
        body=NewTournamentSerializer(),
        returns=TournamentDetailSerializer,
        status=201,
    )
    def post(self, request: Request, body: dict[str, Any]) -> Any:
        """You become its host. The site decides which accounts may do this."""
        return tournament_detail(Access(create_tournament(host=request.user, **body), request.user))


class OneTournament(Endpoint):
    @operation("read_tournament", Who.ANYONE, returns=TournamentDetailSerializer)
    def get(self, request: Request, access: Access) -> Any:
        """Its settings, its rules in words, and where you stand in it."""
        return tournament_detail(access)

    @operation(
        "change_tournament",
        Who.HOST,
        body=SettingsSerializer(partial=True),
        returns=TournamentDetailSerializer,
    )
    def patch(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """The scoring rules lock at the first cutoff, checkpoint or submission. Entrants see each change."""
        update_tournament(access.tournament, host=request.user, **body)
        return tournament_detail(access)

    @operation("delete_tournament", Who.HOST, status=204)
    def delete(self, request: Request, access: Access) -> None:
        """For good, with every forecast or submission in it. Refused once it has been sealed."""
        delete_tournament(access.tournament, host=request.user)
