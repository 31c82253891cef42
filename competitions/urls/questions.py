"""The pages that only a tournament of questions has."""

from django.urls import include, path

from ..formats.routes import only_under
from ..models import Tournament
from ..views.questions import (
    console,
    crowd,
    entries,
    experiments,
    exports,
    files,
    question,
    resolutions,
    results,
    uploads,
)

pages = [
    path("forecast/upload/", uploads.upload, name="upload"),
    path("forecast/template.csv", uploads.template, name="upload_template"),
    path("questions/<int:number>/", question.question, name="question"),
    path("crowd/", crowd.crowd, name="crowd"),
    path("crowd.csv", crowd.crowd_csv, name="crowd_csv"),
    path("crowd/embed/", crowd.embed, name="crowd_embed"),
    path("crowd/record/", crowd.record, name="crowd_record"),
    path("me/entries/<int:entrant>/", entries.forecasts, name="entry_forecasts"),
    path("result/<int:version>/me/", results.own_forecasts, name="own_sealed_forecasts"),
]

hosting = [
    path("questions/new/", console.new_question, name="new_question"),
    path("questions/add-file/", files.add_from_file, name="add_from_file"),
    path("questions/resolve-file/", files.resolve_from_file, name="resolve_from_file"),
    path("questions/annul/", resolutions.annul_rest, name="annul_rest"),
    path("questions/reopen/", console.reopen, name="reopen"),
    path("questions/<int:number>/", console.edit_question, name="edit_question"),
    path("questions/<int:number>/close/", console.close, name="close_question"),
    path("questions/<int:number>/delete/", console.remove_question, name="delete_question"),
    path("questions/<int:number>/resolve/", resolutions.resolve, name="resolve"),
    path("questions/<int:number>/annul/", resolutions.annul, name="annul"),
    path("questions/<int:number>/undo/", resolutions.undo, name="undo_resolution"),
    path("questions/<int:number>/clarify/", console.clarify, name="clarify"),
    path("questions/<int:number>/reasoning/<int:entrant>/", console.hide, name="hide_reasoning"),
    path("compare/", experiments.experiments, name="experiments"),
    path("compare/<int:pk>/cancel/", experiments.cancel, name="cancel_experiment"),
    path("export/<slug:table>.csv", exports.export, name="export"),
]

QUESTIONS = only_under(Tournament.Format.QUESTIONS)

urlpatterns = [
    path("t/<slug:slug>/", include(pages), QUESTIONS),
    path("t/<slug:slug>/host/", include(hosting), QUESTIONS),
]
