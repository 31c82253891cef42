"""What is stored."""

from .analyses import Analysis
from .baselines import Baseline
from .boards import Board, Ranking, Scope
from .crowd import CrowdPoint, CrowdWeights, LatestForecasts, ScoredCrowd
from .data_files import DataFile, DataPiece
from .discussion import Comment, Mute, ReplyAlert, ThreadLock
from .forecasts import (
    Forecast,
    IdempotencyKey,
    PrivateComment,
    Reasoning,
    StandingForecasts,
    UnsavedAnswers,
    Upload,
)
from .groups import ListedAddress
from .live import LiveRound
from .logs import Amendment, AuditEntry
from .mail import Letter, Notice, OptOut
from .people import Bot, Entrant, FormerEntrant, Host, Invitation, Profile, Teammate, User
from .proposals import Proposal
from .questions import Clarification, Question, Resolution
from .results import Archive, ArchivePiece, Correction, Randomness, Result, Seal
from .reviews import KeptGroup, Review
from .runs import Run
from .sent_forms import SentForm
from .series import Series, SeriesChange, SeriesConsent, SeriesPart
from .test_sets import Rescore, Solution, Submission, TestSet, WaitingSubmission
from .tokens import ApiToken
from .tournaments import Logo, Tournament
from .track_records import SharedEntry, SharedRecord
from .webhooks import Webhook, WebhookMessage

__all__ = [
    "Amendment",
    "Analysis",
    "ApiToken",
    "Archive",
    "ArchivePiece",
    "AuditEntry",
    "Baseline",
    "Board",
    "Bot",
    "Clarification",
    "Comment",
    "Correction",
    "CrowdPoint",
    "CrowdWeights",
    "DataFile",
    "DataPiece",
    "Entrant",
    "Forecast",
    "FormerEntrant",
    "Host",
    "IdempotencyKey",
    "Invitation",
    "KeptGroup",
    "LatestForecasts",
    "Letter",
    "ListedAddress",
    "LiveRound",
    "Logo",
    "Mute",
    "Notice",
    "OptOut",
    "PrivateComment",
    "Profile",
    "Proposal",
    "Question",
    "Randomness",
    "Ranking",
    "Reasoning",
    "ReplyAlert",
    "Rescore",
    "Resolution",
    "Result",
    "Review",
    "Run",
    "Scope",
    "ScoredCrowd",
    "Seal",
    "SentForm",
    "Series",
    "SeriesChange",
    "SeriesConsent",
    "SeriesPart",
    "SharedEntry",
    "SharedRecord",
    "Solution",
    "StandingForecasts",
    "Submission",
    "Teammate",
    "TestSet",
    "ThreadLock",
    "Tournament",
    "UnsavedAnswers",
    "Upload",
    "User",
    "WaitingSubmission",
    "Webhook",
    "WebhookMessage",
]
