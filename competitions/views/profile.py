from django.contrib import auth, messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from ..core.conf import setting
from ..core.costly_work import COMPUTING
from ..core.kept_values import refilled
from ..people.access import profile_of
from ..people.addresses import opting_out
from ..people.entrants import entry_as_told, own_entries
from ..people.own_data import delete_own_data, deletion_obstacles, own_data
from ..people.profiles import allow_mail, has_opted_out, stop_mail, update_profile
from .forms.profile import DeleteDataForm, ProfileForm
from .guards import account_page, page, posted, refusals_into

FORM_METHODS = ["GET", "HEAD", "POST"]


@require_http_methods(FORM_METHODS)
@account_page
def profile(request: HttpRequest) -> HttpResponse:
    form = ProfileForm(posted(request), initial=model_to_dict(profile_of(request.user)))
    if form.is_valid():
        with refusals_into(form):
            update_profile(request.user, **form.cleaned_data)
            messages.success(request, "Your profile is saved.")
            return redirect("competitions:profile")
    own = own_entries(request.user).filter(bot=None)
    entries = [entry_as_told(entrant) | {"status": entrant.status} for entrant in own]
    return render(
        request, "competitions/account/profile.html", {"form": refilled(request, form), "entries": entries}
    )


@require_safe
@account_page
@COMPUTING.admit()
def download_data(request: HttpRequest) -> HttpResponse:
    return JsonResponse(
        own_data(request.user),
        json_dumps_params={"indent": 2, "ensure_ascii": False},
        headers={"Content-Disposition": 'attachment; filename="my-data.json"', "Cache-Control": "no-store"},
    )


@require_http_methods(FORM_METHODS)
@account_page
def delete_data(request: HttpRequest) -> HttpResponse:
    form, deletes_account = DeleteDataForm(posted(request)), setting("DELETE_ACCOUNTS")
    if form.is_valid():
        with refusals_into(form):
            delete_own_data(request.user)
            if deletes_account:
                auth.logout(request)
            messages.success(request, "Your data is deleted.")
            return redirect("competitions:home")
    context = {
        "form": refilled(request, form),
        "obstacles": deletion_obstacles(request.user),
        "deletes_account": deletes_account,
    }
    return render(request, "competitions/account/delete.html", context)


@csrf_exempt  # a mail reader posts here with no cookie, and the signed token is the proof
@require_http_methods(FORM_METHODS)
@page
def opt_out(request: HttpRequest, token: str) -> HttpResponse:
    kind, value = opting_out(token)
    allowed = kind == "address" and "allow" in request.POST
    if allowed:
        allow_mail(value)
    elif request.method == "POST":
        stop_mail(kind, value)
    done = has_opted_out(value) if kind == "address" else request.method == "POST"
    context = {"what": "notices" if kind == "user" else "mail", "done": done, "allowed": allowed}
    return render(request, "competitions/account/opt_out.html", context)
