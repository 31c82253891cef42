"""The pages that only a tournament with a test set has."""

from django.urls import include, path

from ..formats.routes import only_under
from ..models import Tournament
from ..views.submissions import baselines, console, data_files, deadline, log, submitting

pages = [
    path("submit/", submitting.submit, name="submit"),
    path("submit/<int:number>/final/", submitting.choose_final, name="choose_final"),
    path("submit/<int:number>/final/undo/", submitting.unchoose_final, name="unchoose_final"),
    path("data/<int:file_id>/", data_files.download, name="data_file"),
    path("data/released_targets.csv", deadline.released_targets, name="released_targets"),
    path("data/sample_submission.csv", submitting.sample, name="sample_submission"),
]

hosting = [
    path("deadline/", deadline.deadline, name="deadline"),
    path("deadline/open/", deadline.open_board, name="open_private_board"),
    path("deadline/release/", deadline.release_round, name="release_round"),
    path("test-set/", console.solution, name="solution"),
    path("test-set/files/", data_files.add, name="add_data_file"),
    path("test-set/files/<int:file_id>/delete/", data_files.delete, name="delete_data_file"),
    path("baselines/", baselines.baselines, name="baselines"),
    path("baselines/<int:baseline_id>.csv", baselines.download, name="baseline_file"),
    path("baselines/<int:baseline_id>/delete/", baselines.delete, name="delete_baseline"),
    path("submissions/", log.submission_log, name="submission_log"),
    path("submissions/log.csv", log.log_csv, name="submission_log_csv"),
    path("submissions/<int:entrant>/<int:number>.csv", log.download, name="submission_file"),
]

TEST_SET = only_under(Tournament.Format.TEST_SET)

urlpatterns = [
    path("t/<slug:slug>/", include(pages), TEST_SET),
    path("t/<slug:slug>/host/", include(hosting), TEST_SET),
]
