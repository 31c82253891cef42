"""A read-only view for a project that has Django's admin. Changes go through the host console.

Nothing that is deleted along with a user is registered: a read-only model would veto that deletion.
"""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from .models import AuditEntry, Entrant, Run, Tournament
from .people.access import is_administrator


class ReadOnly(admin.ModelAdmin):
    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Only administrators may look.

        Other staff can enter tournaments, and even a run's time gives a private resolution away.
        """
        return is_administrator(request.user)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Tournament)
class TournamentAdmin(ReadOnly):
    fields = ["title", "slug", "stage", "visibility", "entry", "mechanism", "closes_at", "published_at"]
    list_display = ["title", "slug", "stage", "visibility", "mechanism", "created_at"]
    list_filter = ["stage", "visibility"]
    search_fields = ["title", "slug"]


@admin.register(Entrant)
class EntrantAdmin(ReadOnly):
    fields = ["name", "tournament", "number", "status", "is_bot", "joined_at"]
    list_display = ["name", "tournament", "number", "status"]
    list_filter = ["status", "is_bot"]
    search_fields = ["name", "=tournament__slug"]


@admin.register(Run)
class RunAdmin(ReadOnly):
    fields = ["kind", "tournament", "state", "attempts", "started_at", "finished_at", "device", "error"]
    list_display = ["id", "kind", "tournament", "state", "attempts", "created_at"]
    list_filter = ["state", "kind"]
    list_select_related = ["tournament"]  # Django follows no nullable key unasked


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnly):
    fields = ["at", "tournament", "host", "action", "subject", "reason"]
    list_display = ["at", "tournament", "host", "action", "subject"]
    list_select_related = ["tournament", "host"]
    search_fields = ["action", "=tournament__slug"]
