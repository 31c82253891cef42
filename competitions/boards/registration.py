from ..core.features import register_work
from ..models import Run
from .analysis_runs import analyse_board
from .scoring_runs import score_tournament

register_work({Run.Kind.SCORING: score_tournament, Run.Kind.ANALYSIS: analyse_board})
