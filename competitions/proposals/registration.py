from ..core.features import register_actions, register_personal_data
from ..notifications.mail.notices import register_notices
from .notices import ProposalsDecided, ProposalsWaiting
from .personal_data import OwnProposals

register_actions(
    {"accept proposal": "Accepted a proposed question", "decline proposal": "Declined a proposed question"}
)
register_personal_data(OwnProposals())
register_notices(ProposalsWaiting(), ProposalsDecided())
