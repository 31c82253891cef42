"""What is stored."""

from .analyses import Analysis
from .boards import Board, Ranking, Scope
from .forecasts import CrowdPoint, Forecast, IdempotencyKey, Reasoning, StandingForecasts, Upload
from .logs import Amendment, AuditEntry
from .mail import Letter, Notice, OptOut
from .people import Entrant, FormerEntrant, Host, Invitation, Profile, Teammate, User
from .questions import Clarification, Question, Resolution
from .results import Archive, ArchivePiece, Correction, Randomness, Result, Seal
from .reviews import KeptGroup, Review
from .runs import Run
from .taps import Tap
from .test_sets import DataFile, Solution, Submission
from .tokens import ApiToken
from .tournaments import Tournament

__all__ = [
    "Amendment",
    "Analysis",
    "ApiToken",
    "Archive",
    "ArchivePiece",
    "AuditEntry",
    "Board",
    "Clarification",
    "Correction",
    "CrowdPoint",
    "DataFile",
    "Entrant",
    "Forecast",
    "FormerEntrant",
    "Host",
    "IdempotencyKey",
    "Invitation",
    "KeptGroup",
    "Letter",
    "Notice",
    "OptOut",
    "Profile",
    "Question",
    "Randomness",
    "Ranking",
    "Reasoning",
    "Resolution",
    "Result",
    "Review",
    "Run",
    "Scope",
    "Seal",
    "Solution",
    "StandingForecasts",
    "Submission",
    "Tap",
    "Teammate",
    "Tournament",
    "Upload",
    "User",
]
