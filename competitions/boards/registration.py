from ..core.features import register_work
from ..models import Run
from ..notifications.webhooks.events import register_events
from .analysis_runs import analyse_board
from .scoring_runs import score_tournament
from .webhook_events import BoardUpdated

register_work({Run.Kind.SCORING: score_tournament, Run.Kind.ANALYSIS: analyse_board})
register_events(BoardUpdated())
