from ..core.features import register_actions, register_work
from ..models import Run
from .draw import fetch_signature
from .publication import publish_result
from .reviews import review_tournament
from .sealing import seal_tournament

register_work(
    {
        Run.Kind.REVIEW: review_tournament,
        Run.Kind.SEAL: seal_tournament,
        Run.Kind.BEACON: fetch_signature,
        Run.Kind.PUBLISH: publish_result,
    }
)
register_actions(
    {
        "disqualify look-alikes": "Disqualified look-alike entrants",
        "keep look-alikes": "Kept look-alike entrants",
        "open correction": "Opened a correction",
        "publish": "Published the result",
        "record randomness": "Recorded the draw's randomness",
        "request publication": "Asked for the result to be published",
        "request seal": "Asked for the tournament to be sealed",
        "score again": "Queued the boards to be scored again",
        "seal": "Sealed the tournament",
        "start review": "Started the review",
        "withdraw correction": "Withdrew a correction",
    }
)
