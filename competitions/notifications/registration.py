from ..core.features import register_sweep, register_work
from ..models import Run
from .mail.notices import queue_due_notices
from .mail.outbox import discard_expired_letters
from .mail.sending import send_mail
from .webhooks.delivering import deliver_webhook, discard_old_deliveries, queue_due_deliveries
from .webhooks.events import queue_due_events

register_work({Run.Kind.MAIL: send_mail, Run.Kind.WEBHOOK: deliver_webhook})
register_sweep(
    [
        discard_expired_letters,
        queue_due_notices,
        queue_due_events,
        queue_due_deliveries,
        discard_old_deliveries,
    ],
    last=True,
)
