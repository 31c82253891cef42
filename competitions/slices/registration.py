from ..core.features import register_actions, register_personal_data
from .assigning import SET_GROUP, SET_GROUPS
from .personal_data import OwnGroups

register_actions({SET_GROUP: "Set an entrant's group", SET_GROUPS: "Set groups from a list"})
register_personal_data(OwnGroups())
