from ..core.features import register_personal_data
from .personal_data import OwnSeries

register_personal_data(OwnSeries())
