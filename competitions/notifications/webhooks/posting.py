"""One POST to an address that a host chose, which may be hostile or may hang."""

import re
import socket
import ssl
import threading
from contextlib import closing, suppress
from datetime import timedelta
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from ipaddress import IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from django.utils import timezone
from django.utils.http import parse_http_date_safe

from competitions.core.conf import setting
from competitions.jobs.outbox import Undelivered

SECONDS = 10  # to connect, and again for all the rest
ADDRESSES_TRIED = 3
LONGEST_WAIT = timedelta(days=1)  # that a receiver can ask for
TRANSLATED = ip_network("64:ff9b::/96")  # an IPv4 address, reached through NAT64
PRIVATE = "It leads to a private or local address, which this site may not call."


class Gone(Undelivered):
    """The receiver wants no more."""

    def __init__(self) -> None:
        super().__init__("It answered 410, which asks for no more messages.", final=True, whole_queue=True)


def post(url: str, body: bytes, headers: dict[str, str]) -> None:
    """POST to a webhook, or raise `Undelivered`.

    No redirect is followed and no proxy is used, so only the address that was checked is called. Hosts read
    the errors, so these hold nothing that the receiver sent but its status.
    """
    parts = urlsplit(url)
    secure, host = parts.scheme == "https", parts.hostname or ""
    client = (HTTPSConnection if secure else HTTPConnection)(parts.netloc)
    with _connect(host, client.port) as plain, plain.dup() as handle, closing(client):
        # A timeout alone would let a receiver answer a byte at a time for ever.
        watch = threading.Timer(SECONDS, _cut_off, [handle])
        watch.daemon = True
        watch.start()
        try:
            client.sock = (
                ssl.create_default_context().wrap_socket(plain, server_hostname=host) if secure else plain
            )
            client.request("POST", (parts.path or "/") + f"?{parts.query}" * bool(parts.query), body, headers)
            answer = client.getresponse()
        except ssl.SSLCertVerificationError:
            raise Undelivered("Its certificate is not valid.") from None
        except (OSError, HTTPException):
            raise Undelivered(f"It gave no answer within {SECONDS} seconds.") from None
        finally:
            watch.cancel()
    if (status := answer.status) == 410:
        raise Gone
    if status // 100 == 3:
        raise Undelivered(
            f"It answered {status}, a redirect, which is never followed. Give the final address."
        )
    if status // 100 != 2:
        raise Undelivered(
            f"It answered {status}.", wait=_asked_wait(answer.headers.get("Retry-After", "").strip())
        )


def may_call(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        inner = (
            ip_address(address.packed[-4:])
            if address in TRANSLATED
            else address.ipv4_mapped or address.sixtofour
        )
        address = inner or address
    if any(address in ip_network(network) for network in setting("WEBHOOK_NETWORKS")):
        return True
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or site_local)


def _connect(host: str, port: int) -> socket.socket:
    try:
        found = [str(each[4][0]) for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        raise Undelivered("Its name could not be found.") from None
    if not all(map(may_call, found)):
        raise Undelivered(PRIVATE)
    for address in found[:ADDRESSES_TRIED]:
        with suppress(OSError):
            return socket.create_connection((address, port), SECONDS)
    raise Undelivered("It could not be reached.")


def _asked_wait(retry_after: str) -> timedelta:
    """The wait that a Retry-After header asks for, as a number of seconds or as a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        seconds = float(retry_after)
    else:
        seconds = (parse_http_date_safe(retry_after) or 0) - timezone.now().timestamp()
    return timedelta(seconds=min(max(seconds, 0), LONGEST_WAIT.total_seconds()))


def _cut_off(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
