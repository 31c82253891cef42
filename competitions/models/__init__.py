"""What is stored."""

from .analyses import Analysis
from .boards import Board, Ranking, Scope
from .forecasts import CrowdPoint, Forecast, Reasoning, StandingForecasts, Submission, Upload
from .logs import Amendment, AuditEntry
from .mail import Letter, Notice, OptOut
from .people import Entrant, FormerEntrant, Host, Invitation, Profile, User
from .questions import Clarification, Question, Resolution
from .results import Archive, ArchivePiece, Correction, Randomness, Result, Seal
from .reviews import KeptGroup, Review
from .runs import Run
from .taps import Tap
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
    "Entrant",
    "Forecast",
    "FormerEntrant",
    "Host",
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
    "StandingForecasts",
    "Submission",
    "Tap",
    "Tournament",
    "Upload",
    "User",
]
