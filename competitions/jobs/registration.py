from ..core.features import register_personal_data
from .personal_data import OwnRuns

register_personal_data(OwnRuns())
