from typing import Any

import waitress

from competitions import limits


def create_server(application: Any, **options: Any) -> Any:
    """Waitress buffers requests and responses, so a slow client holds no thread or database connection."""
    return waitress.create_server(
        application,
        max_request_body_size=limits.UPLOAD_BYTES + limits.REQUEST_BYTES,
        outbuf_high_watermark=256 * limits.MEGABYTE,  # on disk; past this, a download waits for its reader
        clear_untrusted_proxy_headers=False,  # proxy.py decides what to trust
        asyncore_use_poll=True,
        **options,
    )
