"""What is stored."""

from .boards import Board, Ranking, Scope
from .forecasts import Forecast, StandingForecasts, Submission, Upload
from .logs import Amendment, AuditEntry
from .mail import Letter, Notice, OptOut
from .people import Entrant, Host, Invitation, Profile, User
from .questions import Question, Resolution
from .runs import Run
from .tokens import ApiToken
from .tournaments import Tournament

__all__ = [
    "Amendment",
    "ApiToken",
    "AuditEntry",
    "Board",
    "Entrant",
    "Forecast",
    "Host",
    "Invitation",
    "Letter",
    "Notice",
    "OptOut",
    "Profile",
    "Question",
    "Ranking",
    "Resolution",
    "Run",
    "Scope",
    "StandingForecasts",
    "Submission",
    "Tournament",
    "Upload",
    "User",
]
