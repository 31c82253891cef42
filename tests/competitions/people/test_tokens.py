import pytest
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.hashers import make_password
from django.contrib.auth.management.commands.changepassword import Command as ChangePassword
from django.core.management import call_command

from competitions.models import ApiToken
from competitions.people.tokens import create_token
from config.accounts.links import reset_path
from tests.competitions.api.test_tokens import whoami
from tests.competitions.notifications.mail.conftest import host_project_settings  # noqa: F401
from tests.config.test_people import reset_with
from tests.factories import PASSWORD, client_for, make_user
from tests.pages import form_values

TOKENS = "/account/tokens/"
NEW = "quite another phrase"


def by_link(user):
    reset_with(reset_path(user))


def by_the_account_page(user):
    typed = {"oldpassword": PASSWORD, "password1": NEW, "password2": NEW}
    client_for(user).post("/accounts/password/change/", typed)


def by_djangos_own_form(user):
    form = SetPasswordForm(user, {"new_password1": NEW, "new_password2": NEW})
    assert form.is_valid()
    form.save()


def by_command(user):
    command = ChangePassword()
    command._get_pass = lambda *_: NEW
    call_command(command, user.username)


@pytest.mark.parametrize("set_password", [by_link, by_the_account_page, by_djangos_own_form, by_command])
def test_a_new_password_revokes_its_owners_tokens(set_password):
    user = make_user()
    own, others = create_token(user, "bot"), create_token(make_user(), "bot")
    set_password(user)
    assert (whoami(own).status_code, whoami(others).status_code) == (401, 200)


def test_hashing_the_same_password_afresh_revokes_nothing(settings):
    user = make_user()
    token = create_token(user, "bot")
    user.password = weak = make_password(PASSWORD, salt="short")
    user.save()
    assert user.check_password(PASSWORD) and user.password != weak
    assert whoami(token).status_code == 200


def test_sending_the_form_again_shows_the_same_token_and_never_revives_it():
    browser = client_for(make_user(), enforce_csrf_checks=True)
    sent = form_values(browser.get(TOKENS)) | {"name": "bot"}
    first, again = browser.post(TOKENS, sent), browser.post(TOKENS, sent)
    secret = again.context["secret"]
    assert (first.context["secret"], ApiToken.objects.count()) == (secret, 1)
    assert whoami(secret).status_code == 200
    assert secret not in repr([*ApiToken.objects.values(), dict(browser.session), browser.cookies])

    ApiToken.objects.all().delete()
    assert not browser.post(TOKENS, sent).context["secret"]
    assert whoami(secret).status_code == 401
    fresh = browser.post(TOKENS, form_values(again) | {"name": "bot"}).context["secret"]
    assert fresh != secret and whoami(fresh).status_code == 200
