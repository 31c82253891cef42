from ..core.features import register_personal_data
from .personal_data import OwnComments

register_personal_data(OwnComments())
