"""The three steps that every uploaded file takes: choose it, see how it was read, confirm."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from ..core.costly_work import READING_FILES
from ..core.errors import Busy, Refusal, Unconfirmed
from ..core.kept_values import kept_values
from ..people.access import Access
from ..tables.problems import FileError
from ..tables.source import ReadOptions
from ..tournaments.uploads import discard_upload, keep_upload, kept_upload, read_once
from .forms.uploads import FileForm, ReadingForm
from .guards import refusals_into
from .responses import paged, show

Parse = Callable[..., Any]  # takes a file reader, and its arguments but for the file

ROWS_A_PAGE = 200
QUICK_BYTES, PACKED = 100_000, (b"PK", b"\x1f\x8b")  # a zip or gzip file can be small and still be slow
READ_AGAIN = "read_again"  # the button
GONE = "That preview is gone: it was confirmed, replaced, or is over a day old."


@dataclass(frozen=True)
class Preview:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    notes: Sequence[str]
    save: Callable[[], None]  # it writes only to the database, so that a preview can try it
    saved_message: str
    save_anyway: Callable[[], None] | None = None  # for when `save` asks for a confirmation
    rests_on: object = None  # if this changes before Confirm, they must look again

    @property
    def fingerprint(self) -> str:
        return sha256(repr(self.rests_on).encode()).hexdigest()[:12]


def upload_in_steps(
    request: HttpRequest,
    access: Access,
    *,
    template: str,
    read: Callable[[Parse, ReadOptions], Preview],
    choices: Sequence[str],
    done: str,
    reading_form: type[ReadingForm] = ReadingForm,
) -> HttpResponse:
    """Serve whichever step of an upload is due. `choices` are the `ReadOptions` that matter to this file."""
    purpose = template.rpartition("/")[2]
    if "upload" not in request.GET:
        return _choose(request, access, template, purpose)
    upload = kept_upload(access.tournament, access.user, purpose, request.GET["upload"])
    if upload is None:
        messages.warning(request, GONE, "gone")
        return redirect(request.path)

    reading = reading_form(reading_given(request))
    reading.fields = {name: reading.fields[name] for name in choices}
    context: dict[str, Any] = {"upload": upload, "reading": reading, "form": FileForm()}
    if not reading.is_valid():
        return show(request, access, template, **context)
    if READ_AGAIN in request.POST:
        return redirect(f"{request.path}?upload={upload.pk}&{reading.query}")
    chosen = {name: value for name, value in reading.cleaned_data.items() if value}
    is_quick = len(upload.data) <= QUICK_BYTES and not bytes(upload.data[:2]).startswith(PACKED)
    admission = nullcontext() if is_quick else READING_FILES.admit(insisting=request.method == "POST")
    try:
        preview = read(
            partial(read_once, upload, admission), ReadOptions(access.tournament.timezone, **chosen)
        )
        context |= {"preview": preview, "page": paged(request, preview.rows, ROWS_A_PAGE)}
        if request.POST.get("shown", preview.fingerprint) != preview.fingerprint:
            messages.warning(
                request, "Nothing was saved: this has changed since your preview. Check it again."
            )
        elif request.method == "POST":
            (preview.save_anyway if preview.save_anyway and "confirmed" in request.POST else preview.save)()
            discard_upload(upload)
            messages.success(request, preview.saved_message, "saved")
            return redirect(done)
        _rehearse(preview)
    except Busy:
        raise
    except FileError as error:
        context["file_error"] = error
    except Unconfirmed as refusal:
        context["doubts"] = refusal.faults
    except Refusal as refusal:
        context["refused"] = [fault.message for fault in refusal.faults] or [refusal.message]
    return show(request, access, template, **context)


def reading_given(request: HttpRequest) -> dict[str, Any]:
    """The reading options in the address, overridden by any that were posted, now or before signing in."""
    return request.GET.dict() | (request.POST or kept_values(request)).dict()


@transaction.atomic
def _rehearse(preview: Preview) -> None:
    """Save and undo, so that a preview meets every check that its confirmation will."""
    preview.save()
    transaction.set_rollback(True)


def _choose(request: HttpRequest, access: Access, template: str, purpose: str) -> HttpResponse:
    form = FileForm(request.POST, request.FILES) if request.method == "POST" else FileForm()
    if form.is_valid():
        with refusals_into(form):
            upload = keep_upload(access.tournament, request.user, purpose, form.cleaned_data["file"])
            return redirect(f"{request.path}?upload={upload.pk}")
    return show(request, access, template, form=form)
