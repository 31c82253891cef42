from ..core.features import (
    register_actions,
    register_chores,
    register_personal_data,
    register_sweep,
    register_work,
)
from ..models import Run
from .mail.announcements import Announcement
from .mail.notices import queue_due_notices, register_notices
from .mail.sending import discard_expired_letters, send_mail
from .personal_data import OwnMail
from .webhooks.events import WebhookTest, register_events
from .webhooks.news import queue_due_events
from .webhooks.sending import discard_old_messages, queue_webhook_runs, send_to_webhook

register_notices(Announcement())
register_events(WebhookTest())
register_work({Run.Kind.MAIL: send_mail, Run.Kind.WEBHOOK: send_to_webhook})
register_sweep([queue_due_notices, queue_due_events, queue_webhook_runs], last=True)
register_chores([discard_expired_letters, discard_old_messages])
register_actions(
    {
        "announce": "Sent an announcement",
        "mail results": "Mailed imported entrants their result",
        "send invitations": "Mailed an invitation link",
    }
)
register_actions(
    {
        "add webhook": "Added a webhook",
        "delete webhook": "Deleted a webhook",
        "test webhook": "Sent a webhook a test",
    },
    subject="text",
)
register_personal_data(OwnMail())
