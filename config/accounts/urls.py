"""Only the routes of allauth that this site uses. It finds them by these names."""

from allauth.account import views as allauth
from allauth.socialaccount.providers.openid_connect import views as openid
from django.urls import path, re_path

from . import codes, first_host, people, views
from .openid import reaching_a_provider

urlpatterns = [
    path("signup/", views.SignupView.as_view(), name="account_signup"),
    path("login/", allauth.login, name="account_login"),
    path("login/code/", views.with_mail(codes.AskForCodeView.as_view()), name="account_request_login_code"),
    path(
        "login/code/confirm/",
        views.with_mail(codes.EnterCodeView.as_view()),
        name="account_confirm_login_code",
    ),
    path("oidc/<slug:provider_id>/login/", reaching_a_provider(openid.login), name="openid_connect_login"),
    path(
        "oidc/<slug:provider_id>/login/callback/",
        reaching_a_provider(openid.callback),
        name="openid_connect_callback",
    ),
    path("logout/", allauth.logout, name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("first-host/<slug:token>/", first_host.first_host, name="first_host"),
    path("password/change/", allauth.password_change, name="account_change_password"),
    path("password/set/", allauth.password_set, name="account_set_password"),
    path("password/reset/", views.reset_password, name="account_reset_password"),
    path("password/reset/done/", allauth.password_reset_done, name="account_reset_password_done"),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>[-\w]+)/$",
        allauth.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("confirm-email/", allauth.email_verification_sent, name="account_email_verification_sent"),
    re_path(r"^confirm-email/(?P<key>[-:\w]+)/$", allauth.confirm_email, name="account_confirm_email"),
    path("send-confirmation/", views.send_confirmation, name="send_confirmation"),
    path("people/", people.people, name="people"),
    path("people/<int:number>/hosting/", people.change_hosting, name="change_hosting"),
    path("people/<int:number>/reset-link/", people.issue_reset_link, name="issue_reset_link"),
]
