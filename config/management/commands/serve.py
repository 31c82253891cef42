import os
import signal
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from ipaddress import ip_address
from typing import Any

import ifaddr
from django.conf import settings
from django.core.files import locks
from django.core.management import BaseCommand, CommandError, call_command
from django.core.wsgi import get_wsgi_application
from django.db import connection

from competitions.demo.making import queue_demo

from ...accounts.first_host import first_host_path
from ...embedded import embedded_workers
from ...settings.environment import HOME, REDIS_URL
from ...web_server import create_server

EVERY_INTERFACE = "0.0.0.0"


class Command(BaseCommand):
    help = "Migrate, then run the site. Without REDIS_URL, its workers run inside this process."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help=f"Use {EVERY_INTERFACE} to let a network in.")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        with suppress(KeyboardInterrupt), nullcontext() if REDIS_URL else _only_server():
            self._serve(host, port)
        with suppress(KeyboardInterrupt):
            _leave_one_database_file()
        os._exit(0)  # an ordinary exit would wait for a thread that is inside torch, or abort

    def _serve(self, host: str, port: int) -> None:
        try:
            server = create_server(get_wsgi_application(), {}, host=host, port=port, threads=8)
        except (OSError, OverflowError, ValueError) as error:
            raise CommandError(
                f"Cannot listen on {host}, port {port}: {error}. Try another --port."
            ) from None
        call_command("migrate", verbosity=0)
        queue_demo()
        self._announce(host, getattr(server, "effective_port", port))
        with nullcontext() if REDIS_URL else embedded_workers():
            server.run()  # until Ctrl-C

    def _announce(self, host: str, port: int) -> None:
        names = _network_addresses() if host == EVERY_INTERFACE else [f"[{host}]" if ":" in host else host]
        settings.ALLOWED_HOSTS += names
        configured = settings.BRIERPATCH["SITE_URL"]
        addresses = [configured] if configured else [f"http://{name}:{port}" for name in names]
        settings.BRIERPATCH["SITE_URL"] = addresses[0]
        lines = [f"Brierpatch is running at {' and '.join(f'{address}/' for address in addresses)}"]
        if path := first_host_path():
            lines += ["Create the first host account (this link works once):", f"  {addresses[0]}{path}"]
        if REDIS_URL:
            lines += ["REDIS_URL is set, so scoring needs a worker and the sweeper: see docs/deployment.md."]
        self.stdout.write("\n".join(lines))  # at once, for a script that waits for the first line
        self.stdout.flush()


@contextmanager
def _only_server() -> Iterator[None]:
    """Embedded workers take back every run as they start, which would abort another server's."""
    with (HOME / "serve.lock").open("a") as file:
        if not locks.lock(file, locks.LOCK_EX | locks.LOCK_NB):
            raise CommandError(
                f"Brierpatch is already running on {HOME}. Stop it first, or set another BRIERPATCH_HOME."
            )
        yield


def _leave_one_database_file() -> None:
    """Empty the write-ahead log, which someone who copies the stopped database may not know about."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA busy_timeout=1000")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _network_addresses() -> list[str]:
    addresses = [
        ip_address(str(ip.ip)) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4
    ]
    shared = [str(address) for address in addresses if not address.is_loopback and not address.is_link_local]
    return shared or ["127.0.0.1"]
