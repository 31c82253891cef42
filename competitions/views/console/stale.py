"""Stops an out-of-date page from replacing a co-host's newer change: its host is asked again instead."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from hashlib import sha256

from django import forms
from django.db import transaction
from django.http import HttpRequest
from django.utils.text import Truncator

from ...core.errors import Conflict
from ...core.locks import take_lock
from ...formats.questions.status import seen_question
from ...models import Question, Tournament
from ...people.access import Access

FIELD = "was"  # the hidden one, which holds a page's fingerprint
CHANGED = "Nothing was saved, because {} changed after you opened the page. Check it, and try again."


def fingerprint(*facts: object) -> str:
    return sha256(repr(facts).encode()).hexdigest()[:12]


@contextmanager
def unless_stale(
    request: HttpRequest, tournament: Tournament, current: Callable[[], str], subject: str
) -> Iterator[None]:
    """Refuse the block if the page's fingerprint is out of date.

    `current` reads it afresh, and the lock is held from then until the block ends.
    """
    with transaction.atomic():
        take_lock(tournament)
        if FIELD in request.POST and request.POST[FIELD] != current():
            typed = request.POST.copy()
            del typed[FIELD]  # or it would be put back into the form with the rest
            request.POST = typed  # type: ignore[assignment]
            raise Conflict("changed", CHANGED.format(subject))
        yield


def question_fingerprint(question: Question) -> str:
    """A fingerprint of what a question asks, and how it ended."""
    ending = question.resolution_id, question.hosts_only_outcome, question.hosts_only_source
    return fingerprint(question.title, question.description, ending)


def question_as_shown(request: HttpRequest, access: Access, number: int) -> AbstractContextManager[None]:
    def current() -> str:
        return question_fingerprint(seen_question(access, number=number).question)

    return unless_stale(request, access.tournament, current, "this question's wording or outcome")


def is_valid_and_fresh(form: forms.BaseForm, *saved_together: Collection[str]) -> bool:
    """Validate a form, and add an error to each edited field that has also changed since the page opened.

    The form must remember what was shown, and save only the fields that the host changed.
    """
    if not form.is_valid():
        return False
    saved = set(form.changed_data)
    saved.update(*(group for group in saved_together if saved.intersection(group)))
    for bound in (each for each in form if each.name in saved and each.html_initial_name in form.data):
        field, name = bound.field, bound.html_initial_name
        stored = field.hidden_widget().format_value(field.prepare_value(bound.initial)) or ""
        if form.data[name].split() != stored.split() and field.has_changed(bound.initial, bound.data):
            form.data = form.data.copy()  # type: ignore[attr-defined]
            form.data[name] = stored
            now = f"“{Truncator(stored).chars(200)}”" if stored else "empty"
            message = f"After you opened the page, this was changed to {now}. Save again to replace that."
            form.add_error(bound.name, forms.ValidationError(message, "changed"))
    return not form.errors
