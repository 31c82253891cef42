from django.urls import include, path

from ..views.console import (
    experiments,
    files,
    invitations,
    logs,
    questions,
    resolutions,
    roster,
    settings,
    test_sets,
)

console = [
    path("", questions.console, name="console"),
    path("questions/new/", questions.new_question, name="new_question"),
    path("questions/add-file/", files.add_from_file, name="add_from_file"),
    path("questions/resolve-file/", files.resolve_from_file, name="resolve_from_file"),
    path("questions/reopen/", questions.reopen, name="reopen"),
    path("questions/<int:number>/", questions.edit_question, name="edit_question"),
    path("questions/<int:number>/delete/", questions.remove_question, name="delete_question"),
    path("questions/<int:number>/resolve/", resolutions.resolve, name="resolve"),
    path("questions/<int:number>/annul/", resolutions.annul, name="annul"),
    path("questions/<int:number>/undo/", resolutions.undo, name="undo_resolution"),
    path("questions/<int:number>/clarify/", questions.clarify, name="clarify"),
    path("questions/<int:number>/reasoning/<int:entrant>/", questions.hide, name="hide_reasoning"),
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
    path("runs/", logs.runs, name="runs"),
    path("runs/<int:pk>/retry/", logs.retry, name="retry_run"),
    path("compare/", experiments.experiments, name="experiments"),
    path("compare/<int:pk>/cancel/", experiments.cancel, name="cancel_experiment"),
    path("audit/", logs.audit_log, name="audit_log"),
    path("settings/", settings.settings, name="settings"),
    path("settings/delete/", settings.delete, name="delete_tournament"),
    path("export/<slug:table>.csv", settings.export, name="export"),
]

urlpatterns = [
    path("new/", settings.new_tournament, name="new_tournament"),
    path("t/<slug:slug>/host/", include(console)),
]
