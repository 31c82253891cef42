from django.urls import include, path

from ..views.console import groups, invitations, logs, mail, roster, settings, sharing, webhooks
from ..views.questions import console as questions
from ..views.questions import imports

console = [
    path("", questions.console, name="console"),
    path("entrants/", roster.roster, name="roster"),
    path("entrants/roster.csv", roster.roster_csv, name="roster_csv"),
    path("entrants/claim-links.csv", roster.claim_links_csv, name="claim_links"),
    path("entrants/groups/", groups.groups_from_file, name="groups_from_file"),
    path("entrants/<int:number>/", roster.manage_entrant, name="manage_entrant"),
    path("entrants/<int:entrant>/remove-member/", roster.remove_member, name="remove_member"),
    path("invitations/", invitations.invitations, name="invitations"),
    path("invitations/<int:pk>/revoke/", invitations.revoke, name="revoke_invitation"),
    path("invitations/hosts/<int:pk>/remove/", invitations.dismiss_host, name="remove_host"),
    path("invitations/observers/<int:pk>/remove/", invitations.dismiss_observer, name="remove_observer"),
    path("mail/", mail.announce, name="announce"),
    path("mail/results/", mail.mail_results, name="mail_results"),
    path("share/", sharing.share, name="share"),
    path("webhooks/", webhooks.webhooks, name="webhooks"),
    path("webhooks/<int:pk>/test/", webhooks.test, name="test_webhook"),
    path("webhooks/<int:pk>/delete/", webhooks.delete, name="delete_webhook"),
    path("runs/", logs.runs, name="runs"),
    path("runs/<int:pk>/retry/", logs.retry, name="retry_run"),
    path("audit/", logs.audit_log, name="audit_log"),
    path("settings/", settings.settings, name="settings"),
    path("settings/copy/", settings.copy, name="copy_tournament"),
    path("settings/delete/", settings.delete, name="delete_tournament"),
]

urlpatterns = [
    path("new/", settings.new_tournament, name="new_tournament"),
    path("import/", imports.start, name="import"),
    path("import/<int:pk>/", imports.progress, name="import_progress"),
    path("t/<slug:slug>/host/", include(console)),
]
