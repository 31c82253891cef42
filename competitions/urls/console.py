from django.urls import URLPattern, URLResolver, include, path

from ..views.console import invitations, logs, mail, roster, settings, sharing, test_sets, webhooks
from ..views.guards import OF_QUESTIONS
from ..views.questions import console as questions
from ..views.questions import experiments, files, imports, resolutions

of_questions = [
    path("questions/new/", questions.new_question, name="new_question"),
    path("questions/add-file/", files.add_from_file, name="add_from_file"),
    path("questions/resolve-file/", files.resolve_from_file, name="resolve_from_file"),
    path("questions/annul/", resolutions.annul_rest, name="annul_rest"),
    path("questions/reopen/", questions.reopen, name="reopen"),
    path("questions/<int:number>/", questions.edit_question, name="edit_question"),
    path("questions/<int:number>/delete/", questions.remove_question, name="delete_question"),
    path("questions/<int:number>/resolve/", resolutions.resolve, name="resolve"),
    path("questions/<int:number>/annul/", resolutions.annul, name="annul"),
    path("questions/<int:number>/undo/", resolutions.undo, name="undo_resolution"),
    path("questions/<int:number>/clarify/", questions.clarify, name="clarify"),
    path("questions/<int:number>/reasoning/<int:entrant>/", questions.hide, name="hide_reasoning"),
    path("compare/", experiments.experiments, name="experiments"),
    path("compare/<int:pk>/cancel/", experiments.cancel, name="cancel_experiment"),
    path("export/<slug:table>.csv", settings.export, name="export"),
]

console: list[URLPattern | URLResolver] = [
    path("", questions.console, name="console"),
    path("", include(of_questions), OF_QUESTIONS),
    path("test-set/", test_sets.solution, name="solution"),
    path("test-set/files/", test_sets.add_file, name="add_data_file"),
    path("test-set/files/<int:file_id>/delete/", test_sets.delete_file, name="delete_data_file"),
    path("entrants/", roster.roster, name="roster"),
    path("entrants/roster.csv", roster.roster_csv, name="roster_csv"),
    path("entrants/claim-links.csv", roster.claim_links_csv, name="claim_links"),
    path("entrants/<int:number>/", roster.manage_entrant, name="manage_entrant"),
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
