from ..core.features import register_actions, register_chores, register_personal_data
from ..notifications.mail.notices import register_notices
from .mail import CommentsWaiting, mail_replies
from .personal_data import OwnComments

register_actions(
    {
        "answer comment": "Answered a comment with a clarification",
        "approve comment": "Approved a comment",
        "delete comment": "Deleted their own comment",
        "edit comment": "Edited their own comment",
        "hide comment": "Hid a comment",
        "mute entrant": "Muted an entrant",
        "pin comment": "Pinned a comment",
        "read comment": "Marked a comment as read",
        "unmute entrant": "Let an entrant comment again",
        "unpin comment": "Unpinned a comment",
        "write comment": "Wrote a comment",
    }
)
register_actions({"lock thread": "Locked a thread", "unlock thread": "Unlocked a thread"}, subject="text")
register_chores([mail_replies])
register_notices(CommentsWaiting())
register_personal_data(OwnComments())
