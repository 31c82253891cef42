from ..core.features import register_work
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
