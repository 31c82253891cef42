from ..core.features import register_personal_data
from .personal_data import OwnSharedRecord

register_personal_data(OwnSharedRecord())
