from ..core.double_submission import discard_sent_forms
from ..core.features import register_actions, register_chores, register_personal_data
from .personal_data import OwnAccount

register_chores([discard_sent_forms])
register_actions(
    {
        "approve entrant": "Approved an entrant",
        "become host": "Became a co-host",
        "become observer": "Became an observer",
        "disqualify entrant": "Disqualified an entrant",
        "export": "Downloaded a table",
        "invite entrant": "Made an invitation link for entrants",
        "invite host": "Made an invitation link for a co-host",
        "invite observer": "Made an invitation link for an observer",
        "issue claim links": "Made claim links",
        "label as bot": "Labelled an entrant as a bot",
        "label as person": "Labelled an entrant as a person",
        "reinstate entrant": "Reinstated an entrant",
        "remove entrant": "Removed an entrant",
        "remove host": "Removed a host",
        "remove member": "Removed a member from a team",
        "remove observer": "Removed an observer",
        "revoke": "Revoked an invitation link",
    }
)
register_personal_data(OwnAccount())
