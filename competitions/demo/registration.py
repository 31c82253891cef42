from ..core.features import register_work
from ..models import Run
from .making import make_demo

register_work({Run.Kind.DEMO: make_demo})
