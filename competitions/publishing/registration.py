from ..core.features import register_actions, register_work
from ..models import Run
from ..notifications.mail.notices import register_notices
from ..notifications.webhooks.events import register_events
from .draw import fetch_signature
from .finish import finish_tournament
from .notices import ImportedResult, ResultIsOut
from .publication import publish_result
from .reviews import review_tournament
from .sealing import seal_tournament
from .webhook_events import ResultPublished

register_work(
    {
        Run.Kind.REVIEW: review_tournament,
        Run.Kind.SEAL: seal_tournament,
        Run.Kind.BEACON: fetch_signature,
        Run.Kind.PUBLISH: publish_result,
        Run.Kind.FINISH: finish_tournament,
    }
)
register_actions(
    {
        "disqualify look-alikes": "Disqualified look-alike entrants",
        "finish": "Finished the tournament",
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
register_notices(ResultIsOut(), ImportedResult())
register_events(ResultPublished())
