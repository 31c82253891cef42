"""The audit log and amendments as people read them. Whatever is not known here is shown as it was stored."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import Q
from django.utils.text import capfirst

from ..core.wording import moment_text
from ..models import Amendment, AuditEntry, Tournament
from ..people.access import profile_of
from .field_wording import Detail, changed_options, field_label, prizes_text, value_text

ACTIONS = {
    "add question": "Added a question",
    "add questions": "Added questions",
    "add data file": "Added a data file",
    "add webhook": "Added a webhook",
    "announce": "Sent an announcement",
    "annul": "Annulled a question",
    "approve entrant": "Approved an entrant",
    "become host": "Became a co-host",
    "become observer": "Became an observer",
    "cancel comparison": "Cancelled a comparison of mechanisms",
    "change question": "Changed a question",
    "change settings": "Changed the settings",
    "clarify question": "Clarified a question",
    "compare mechanisms": "Started a comparison of mechanisms",
    "copy tournament": "Copied rules and questions",
    "correct public targets": "Corrected public targets, and scored every submission again",
    "create tournament": "Created the tournament",
    "delete data file": "Deleted a data file",
    "delete question": "Deleted a question",
    "delete webhook": "Deleted a webhook",
    "disqualify entrant": "Disqualified an entrant",
    "disqualify look-alikes": "Disqualified look-alike entrants",
    "export": "Downloaded a table",
    "hide reasoning": "Hid an entrant's reasoning",
    "hold outcome": "Recorded an outcome to take effect at the close",
    "import": "Imported from files",
    "invite entrant": "Made an invitation link for entrants",
    "invite host": "Made an invitation link for a co-host",
    "invite observer": "Made an invitation link for an observer",
    "issue claim links": "Made claim links",
    "keep look-alikes": "Kept look-alike entrants",
    "label as bot": "Labelled an entrant as a bot",
    "label as person": "Labelled an entrant as a person",
    "mail results": "Mailed imported entrants their result",
    "open correction": "Opened a correction",
    "publish": "Published the result",
    "record randomness": "Recorded the draw's randomness",
    "reinstate entrant": "Reinstated an entrant",
    "remove entrant": "Removed an entrant",
    "remove host": "Removed a host",
    "remove logo": "Removed the logo",
    "remove observer": "Removed an observer",
    "reopen": "Reopened questions",
    "request publication": "Asked for the result to be published",
    "request seal": "Asked for the tournament to be sealed",
    "resolve": "Resolved a question",
    "retry run": "Retried a failed run",
    "revoke": "Revoked an invitation link",
    "score again": "Queued the boards to be scored again",
    "seal": "Sealed the tournament",
    "send invitations": "Mailed an invitation link",
    "set logo": "Set the logo",
    "set solution": "Uploaded a solution",
    "show reasoning": "Showed an entrant's reasoning again",
    "start review": "Started the review",
    "test webhook": "Sent a webhook a test",
    "undo resolution": "Undid a resolution",
    "withdraw correction": "Withdrew a correction",
}
ABOUT_A_QUESTION = re.compile("question$|resol|annul|outcome|reopen")  # the subject is its key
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
            Line(entry, self._action(entry), self._subject(entry), self._details(entry))
            for entry in self.entries
        ]

    def amended(self, amendment: Amendment) -> list[Detail]:
        return list(self._changes(amendment.changes, amendment.at))

    def _action(self, entry: AuditEntry) -> str:
        # Release 0.1.0 stored a reinstatement as an approval.
        if (
            entry.action == "approve entrant"
            and self._first_exclusions.get(entry.subject, entry.pk) < entry.pk
        ):
            return ACTIONS["reinstate entrant"]
        return ACTIONS.get(entry.action, capfirst(entry.action))

    def _subject(self, entry: AuditEntry) -> str:
        if ABOUT_A_QUESTION.search(entry.action):
            keys = [entry.subject] if entry.action != "reopen" else entry.subject.split(", ")
            return ", ".join(self._question_text(key, entry) for key in keys)
        if "webhook" in entry.action:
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
                case [before, after]:
                    yield Detail(field_label(name), value_text(name, after), value_text(name, before))
                case _:
                    yield Detail(field_label(name), value_text(name, change))

    def _question_text(self, key: str, entry: AuditEntry) -> str:
        """The key may since have been changed, or have passed to another question."""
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
    def _first_exclusions(self) -> dict[str, int]:
        exclusions = self.tournament.audit_log.filter(
            action__in=["remove entrant", "disqualify entrant"],
            subject__in=[entry.subject for entry in self.entries],
        )
        return dict(exclusions.order_by("-id").values_list("subject", "id"))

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


def _entrants_in(subject: str) -> list[int]:
    return _numbers(subject) if re.fullmatch(r"entrants? \d{1,9}(, \d{1,9})*", subject) else []


def _numbers(listed: object) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", str(listed))]
