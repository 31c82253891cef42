from typing import Any

from django.urls import path, re_path

from ..formats.routes import only_under
from ..models import Tournament
from . import (
    discussion,
    entry,
    explanations,
    groups,
    invitations,
    leaderboard,
    logs,
    me,
    results,
    reviews,
    roster,
    runs,
    seals,
    series,
    site,
    teams,
    tournaments,
    track_records,
)
from .questions import crowd, experiments, exports, forecasts, proposals, questions, reasoning, resolutions
from .questions.results import SealedForecasts
from .submissions import baselines, data_files, deadline, log, test_sets

T = "tournaments/<slug:slug>/"
Q = f"{T}questions/<int:number>/"
P = f"{T}proposals/<int:number>/"
E = f"{T}entrants/<int:number>/"
S = "series/<slug:series>/"
R = f"{T}results/<int:version>/"

QUESTIONS = only_under(Tournament.Format.QUESTIONS)
TEST_SET = only_under(Tournament.Format.TEST_SET)

# A path, its endpoint, its name, and its format if it belongs to one.
ROUTES: list[tuple[Any, ...]] = [
    ("", site.Index, "root"),
    ("schema/", site.Schema, "schema"),
    ("mechanisms/", site.Mechanisms, "mechanisms"),
    ("me/", me.Me, "me"),
    ("me/record/", track_records.OwnRecord, "track_record"),
    ("me/record/forecasts.csv", track_records.OwnRecordExport, "track_record_csv"),
    ("me/record/link/", track_records.RecordLink, "record_link"),
    ("records/<slug:token>/", track_records.OneSharedRecord, "shared_record"),
    ("tournaments/", tournaments.Tournaments, "tournaments"),
    (T, tournaments.OneTournament, "tournament"),
    (f"{T}join/", entry.Join, "join"),
    (f"{T}me/", entry.OwnEntrant, "own_entrant"),
    ("invitations/<slug:token>/", entry.Offer, "offer"),
    ("invitations/<slug:token>/accept/", entry.Acceptance, "accept"),
    ("claims/", entry.Claims, "claims"),
    (f"{T}questions/", questions.Questions, "questions", QUESTIONS),
    (f"{T}questions/batch/", questions.QuestionBatch, "question_batch", QUESTIONS),
    (f"{T}questions/reopen/", questions.Reopening, "reopen", QUESTIONS),
    (Q, questions.OneQuestion, "question", QUESTIONS),
    (f"{Q}close/", questions.Closing, "close_question", QUESTIONS),
    (f"{Q}resolution/", resolutions.Resolution, "resolution", QUESTIONS),
    (f"{Q}cutoff/", resolutions.CutOff, "cutoff", QUESTIONS),
    (f"{Q}clarifications/", questions.Clarifications, "clarifications", QUESTIONS),
    (f"{Q}crowd/", crowd.LiveCrowd, "live_crowd", QUESTIONS),
    (f"{Q}reasoning/", reasoning.Reasonings, "reasoning", QUESTIONS),
    (f"{Q}reasoning/<int:entrant>/", reasoning.Hiding, "hide_reasoning", QUESTIONS),
    (f"{T}proposals/", proposals.Proposals, "proposals", QUESTIONS),
    (f"{P}withdrawal/", proposals.ProposalWithdrawal, "withdraw_proposal", QUESTIONS),
    (f"{P}acceptance/", proposals.ProposalAcceptance, "accept_proposal", QUESTIONS),
    (f"{P}declining/", proposals.ProposalDeclining, "decline_proposal", QUESTIONS),
    (f"{Q}comments/", discussion.QuestionComments, "question_comments", QUESTIONS),
    (f"{T}comments/", discussion.TournamentComments, "comments"),
    (f"{T}comments/<slug:comment_id>/", discussion.OneComment, "comment"),
    (f"{T}moderation/", discussion.Moderation, "moderation"),
    (f"{T}moderation/waiting/", discussion.WaitingComments, "waiting_comments"),
    (f"{T}resolutions/", resolutions.ResolutionBatch, "resolution_batch", QUESTIONS),
    (f"{T}forecasts/", forecasts.Forecasts, "forecasts", QUESTIONS),
    (f"{T}forecasts/batch/", forecasts.ForecastBatch, "forecast_batch", QUESTIONS),
    (f"{T}solution/", test_sets.SolutionUpload, "solution", TEST_SET),
    (f"{T}files/", data_files.Files, "files", TEST_SET),
    (f"{T}files/<int:file_id>/", data_files.OneFile, "file", TEST_SET),
    (f"{T}uploads/", data_files.Uploads, "uploads", TEST_SET),
    (f"{T}uploads/<int:file_id>/", data_files.OneUpload, "upload", TEST_SET),
    (f"{T}sample-submission.csv", test_sets.Sample, "sample_submission", TEST_SET),
    (f"{T}submissions/", test_sets.Submissions, "submissions", TEST_SET),
    (f"{T}submissions/<int:number>/final/", test_sets.Final, "final", TEST_SET),
    (f"{T}private-board/", deadline.PrivateBoard, "private_board", TEST_SET),
    (f"{T}baselines/", baselines.Baselines, "baselines", TEST_SET),
    (f"{T}baselines/<int:baseline_id>/", baselines.OneBaseline, "baseline", TEST_SET),
    (f"{T}submission-log/", log.SubmissionLog, "submission_log", TEST_SET),
    (f"{T}submission-log/<int:entrant>/<int:number>.csv", log.SubmissionFile, "submission_file", TEST_SET),
    (f"{T}export/submissions.csv", log.LogExport, "export_submissions", TEST_SET),
    (f"{T}rounds/", deadline.Rounds, "rounds", TEST_SET),
    (f"{T}released-targets.csv", deadline.ReleasedTargets, "released_targets", TEST_SET),
    (f"{T}team/", teams.Team, "team"),
    (f"{T}team/link/", teams.TeamLink, "team_link"),
    (f"{T}team/join/", teams.TeamJoining, "join_team"),
    (f"{T}leaderboard/", leaderboard.Leaderboard, "leaderboard"),
    (f"{T}leaderboard/me/", leaderboard.OwnEntry, "own_entry"),
    (f"{T}leaderboard/<int:number>/", explanations.Explanation, "explanation"),
    (f"{T}runs/", runs.Runs, "runs"),
    (f"{T}runs/<int:run_id>/retry/", runs.Retry, "retry"),
    (f"{T}experiments/", experiments.Experiments, "experiments", QUESTIONS),
    (f"{T}experiments/<int:run_id>/", experiments.OneExperiment, "experiment", QUESTIONS),
    (f"{T}experiments/<int:run_id>/cancel/", experiments.Cancellation, "cancel_experiment", QUESTIONS),
    (f"{T}crowd/", crowd.TrackRecord, "crowd", QUESTIONS),
    (f"{T}crowd/forecasts/", crowd.CrowdForecasts, "crowd_forecasts", QUESTIONS),
    (f"{T}entrants/", roster.Roster, "roster"),
    (f"{T}entrants/groups/", groups.GroupList, "group_list"),
    (E, roster.OneEntrant, "entrant"),
    (f"{E}status/", roster.Decision, "entrant_status"),
    (f"{E}bot/", roster.BotLabel, "bot_label"),
    (f"{E}group/", groups.EntrantGroup, "entrant_group"),
    (f"{E}members/", roster.Members, "members"),
    (f"{E}members/removal/", roster.MemberRemoval, "member_removal"),
    (f"{E}claim-link/", roster.ClaimLink, "claim_link"),
    (f"{T}invitations/", invitations.Invitations, "invitations"),
    (f"{T}invitations/<int:invitation_id>/", invitations.OneInvitation, "invitation"),
    (f"{T}invitations/<int:invitation_id>/mail/", invitations.Mailing, "mailing"),
    (f"{T}hosts/", invitations.Hosts, "hosts"),
    (f"{T}hosts/<int:host_id>/", invitations.OneHost, "host"),
    (f"{T}observers/", invitations.Observers, "observers"),
    (f"{T}observers/<int:observer_id>/", invitations.OneObserver, "observer"),
    (f"{T}amendments/", logs.Amendments, "amendments"),
    (f"{T}audit-log/", logs.AuditLog, "audit_log"),
    (f"{T}export/questions.csv", exports.QuestionsExport, "export_questions", QUESTIONS),
    (f"{T}export/forecasts.csv", exports.ForecastsExport, "export_forecasts", QUESTIONS),
    (f"{T}export/gradebook.csv", roster.Gradebook, "export_gradebook"),
    (f"{T}finish/", results.Finish, "finish"),
    (f"{T}review/", reviews.Review, "review"),
    (f"{T}review/groups/", reviews.Groups, "groups"),
    (f"{T}review/groups/<slug:key>/decision/", reviews.GroupDecision, "group_decision"),
    (f"{T}seals/", seals.Seals, "seals"),
    (f"{T}seals/<int:number>/receipt/", seals.Receipt, "receipt"),
    (f"{T}randomness/", seals.Randomness, "randomness"),
    (f"{T}corrections/", seals.Corrections, "corrections"),
    (f"{T}corrections/withdrawal/", seals.Withdrawal, "withdrawal"),
    (f"{T}results/", results.Results, "results"),
    (R, results.OneResult, "result"),
    (f"{R}places/", results.Places, "places"),
    (f"{R}bundle/", results.Bundle, "bundle"),
    (f"{R}me/", SealedForecasts, "sealed_forecasts", QUESTIONS),
    ("series/", series.AllSeries, "all_series"),
    (S, series.OneSeries, "series"),
    (f"{S}table/", series.SeriesTable, "series_table"),
    (f"{S}gradebook.csv", series.SeriesGradebook, "series_gradebook"),
    (f"{S}{T}", series.SeriesTournament, "series_tournament"),
    (f"{T}me/series/", series.OwnLinking, "own_linking"),
]

urlpatterns = [
    *(
        path(route, endpoint.as_view(), format[0] if format else None, f"api_{name}")
        for route, endpoint, name, *format in ROUTES
    ),
    re_path(r"^(?P<unknown>[\s\S]+)$", site.Unknown.as_view(), name="api_unknown"),
]
