"""The audit log and amendments as people read them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import Q
from django.utils.text import capfirst

from ..core.features import ACTIONS, Action
from ..core.wording import moment_text
from ..formats.base import pages_of
from ..models import Amendment, AuditEntry, Tournament
from ..people.access import profile_of
from .field_wording import Detail, changed_options, field_label, prizes_text, value_text

LINKS = {"entrant": "entrants’", "host": "co-host", "observer": "observer’s"}
NAMED = 20  # of a group of entrants


@dataclass(frozen=True)
class Line:
    entry: AuditEntry
    action: str
    subject: str
    details: list[Detail]


class LogReader:
    """Words one page of a tournament's logs, in a fixed number of queries."""

    def __init__(self, tournament: Tournament, entries: Sequence[AuditEntry] = ()) -> None:
        self.tournament, self.entries = tournament, entries

    def lines(self) -> list[Line]:
        return [
            Line(entry, _declared(entry).words, self._subject(entry), self._details(entry))
            for entry in self.entries
        ]

    def amended(self, amendment: Amendment) -> list[Detail]:
        return list(self._changes(amendment.changes, amendment.at))

    def _subject(self, entry: AuditEntry) -> str:
        if _declared(entry).subject == "question":
            keys = [entry.subject] if entry.action != "reopen" else entry.subject.split(", ")
            return ", ".join(self._question_text(key, entry) for key in keys)
        if _declared(entry).subject == "text":
            return entry.subject
        if numbers := _entrants_in(entry.subject):
            return self._entrants_text(numbers)
        if entry.subject.startswith("Host "):
            return self._hosts.get(entry.subject, "A host whose account is deleted")
        if entry.subject.startswith("Invitation "):
            return self._invitations.get(entry.subject, "")
        return capfirst(entry.subject)

    def _details(self, entry: AuditEntry) -> list[Detail]:
        if entry.action.startswith("change "):
            return list(self._changes(entry.details, entry.at))
        if entry.action == "delete question":
            return []  # its title is in the subject
        return [
            Detail(
                field_label(name),
                self._entrants_text(_numbers(value)) if name == "spared" else value_text(name, value),
            )
            for name, value in entry.details.items()
        ]

    def _changes(self, changes: Mapping[str, Any], at: datetime) -> Iterator[Detail]:
        for name, change in changes.items():
            match change:
                case [dict() as before, dict() as after]:
                    yield from changed_options(before, after)
                case [before, after] if name == "prizes":
                    old, new = changes.get("currency") or [self._currency_at(at)] * 2
                    yield Detail("Prizes", prizes_text(after, new), prizes_text(before, old))
                case [before, after] if name == "final_scope":
                    texts = field_label(name), value_text(name, after), value_text(name, before)
                    yield Detail(*map(pages_of(self.tournament).words.reword, texts))
                case [before, after]:
                    yield Detail(field_label(name), value_text(name, after), value_text(name, before))
                case _:
                    yield Detail(field_label(name), value_text(name, change))

    def _question_text(self, key: str, entry: AuditEntry) -> str:
        """The title and key of the question that an audit entry meant.

        The key may since have been changed, or have passed to another question.
        """
        title = None
        for later in self._key_changes:
            if later.pk >= entry.pk and later.subject == key:
                if later.action == "delete question":
                    title = later.details.get("title", "")
                    break
                key = later.details["key"][1]
        title = self._titles.get(key) if title is None else title
        return f"{title} ({key})" if title and title != key else key

    def _entrants_text(self, numbers: list[int]) -> str:
        named = [f"{self._names.get(number, 'Entrant')} (no. {number})" for number in numbers[:NAMED]]
        more = f" and {len(numbers) - NAMED:,} more" if numbers[NAMED:] else ""
        return ", ".join(named) + more or "Nobody"

    def _currency_at(self, moment: datetime) -> str:
        return next((old for at, (old, _) in self._currency_changes if at > moment), self.tournament.currency)

    @cached_property
    def _currency_changes(self) -> list[tuple[datetime, list[str]]]:
        changes = self.tournament.audit_log.filter(action="change settings", details__has_key="currency")
        return [(entry.at, entry.details["currency"]) for entry in changes.order_by("id")]

    @cached_property
    def _titles(self) -> dict[str, str]:
        return dict(self.tournament.questions.values_list("key", "title"))

    @cached_property
    def _key_changes(self) -> list[AuditEntry]:
        changes = Q(action="delete question") | Q(action="change question", details__has_key="key")
        return list(self.tournament.audit_log.filter(changes).order_by("id"))

    @cached_property
    def _names(self) -> dict[int, str]:
        groups = [_entrants_in(entry.subject) for entry in self.entries]
        groups += [_numbers(entry.details.get("spared")) for entry in self.entries]
        named = self.tournament.entrants.filter(
            number__in={each for group in groups for each in group[:NAMED]}
        )
        return dict(named.values_list("number", "name"))

    @cached_property
    def _hosts(self) -> dict[str, str]:
        hosts = self.tournament.hosts.select_related("user__brierpatch_profile")
        return {str(host): str(profile_of(host.user)) for host in hosts}

    @cached_property
    def _invitations(self) -> dict[str, str]:
        return {
            str(each): f"The {LINKS[each.role]} link that lasts until {moment_text(each.expires_at)}"
            for each in self.tournament.invitations.all()
        }


def _declared(entry: AuditEntry) -> Action:
    """How an entry's action was declared. One whose feature has been removed is shown by its name."""
    return ACTIONS.get(entry.action) or Action(capfirst(entry.action))


def _entrants_in(subject: str) -> list[int]:
    return _numbers(subject) if re.fullmatch(r"entrants? \d{1,9}(, \d{1,9})*", subject) else []


def _numbers(listed: object) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", str(listed))]
