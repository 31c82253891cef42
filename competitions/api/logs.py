from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from ..core import limits
from ..models import AuditEntry
from ..people.access import Access, profile_of
from ..tournaments.amendments import visible_amendments
from .base import Endpoint, Who, operation
from .fields import Moment, Text
from .paging import Paged, each, page_of, paged


class AmendmentSerializer(serializers.Serializer):
    question = serializers.CharField(source="question.key", allow_null=True, help_text="Null for the rules.")
    version = serializers.IntegerField(help_text="The one that this change made. The original is 1.")
    changes = serializers.DictField(help_text="[before, after] by field.")
    at = Moment()


class AmendmentFilter(Paged):
    question = Text(limits.KEY_LENGTH, required=False, help_text="Its key.")


class AuditEntrySerializer(serializers.Serializer):
    at = Moment()
    host = serializers.SerializerMethodField(help_text="Null for the site itself.")
    action = serializers.CharField()
    subject = serializers.CharField()
    reason = serializers.CharField()
    details = serializers.DictField()

    def get_host(self, entry: AuditEntry) -> str | None:
        return profile_of(entry.host).name if entry.host else None


class Amendments(Endpoint):
    @operation("list_amendments", Who.ANYONE, query=AmendmentFilter(), returns=page_of(AmendmentSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Changes to the rules, and to questions that had opened, newest first."""
        amendments = visible_amendments(access)
        if "question" in query:
            amendments = amendments.filter(question__key=query["question"])
        return paged(request, amendments, each(AmendmentSerializer))


class AuditLog(Endpoint):
    @operation("read_audit_log", Who.HOST, query=Paged(), returns=page_of(AuditEntrySerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Every host action, newest first."""
        entries = access.tournament.audit_log.select_related("host__brierpatch_profile")
        return paged(request, entries, each(AuditEntrySerializer))
