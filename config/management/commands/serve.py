import os
import re
import shutil
import signal
from argparse import ArgumentParser
from contextlib import nullcontext, suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ifaddr
from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from competitions.demo.making import queue_demo
from competitions.walk_ins.ways_in import is_this_computer

from ...accounts.first_host import first_host_path
from ...backups import has_site, lock_home, save_backup
from ...embedded import embedded_workers
from ...settings.environment import HOME, IN_CHECKOUT, REDIS_URL
from ...web_server import create_server

EVERY_INTERFACE, USUAL_PORT = "0.0.0.0", 8000
# Adapters of containers, virtual machines and VPNs, which no phone in the room shares.
VIRTUAL = re.compile(r"docker|br-|bridge|veth|vir|vbox|vmnet|vmware|hyper-v|tun|tap|wg|tailscale|vpn", re.I)


class Command(BaseCommand):
    help = "Migrate, then run the site. Without REDIS_URL, its workers run inside this process."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help=f"Use {EVERY_INTERFACE} to let a network in.")
        parser.add_argument("--port", type=int, default=USUAL_PORT)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        # Embedded workers take back every run as they start, which would abort another server's.
        with suppress(KeyboardInterrupt), lock_home(shared=bool(REDIS_URL)):
            self._serve(host, port)
        with suppress(KeyboardInterrupt):
            _leave_one_database_file()
        os._exit(0)  # an ordinary exit would wait for a thread that is inside torch, or abort

    def _serve(self, host: str, port: int) -> None:
        from ...wsgi import application  # here, because importing it prepares this process to be a server

        try:
            server = create_server(application, {}, host=host, port=port, threads=8)
        except (OSError, OverflowError, ValueError) as error:
            raise CommandError(
                f"Cannot listen on {host}, port {port}: {error}. Try another --port."
            ) from None
        if backup := _back_up_before_upgrade():
            self.stderr.write(f"Upgrading the database. It was saved first, in {backup}")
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
        settings.BRIERPATCH["ROOM_COMMAND"] = room_command(host, int(port), configured)
        lines = [f"Brierpatch is running at {' and '.join(f'{address}/' for address in addresses)}"]
        if path := first_host_path():
            lines += ["Create the first host account (this link works once):", f"  {addresses[0]}{path}"]
        if REDIS_URL:
            lines += ["REDIS_URL is set, so scoring needs a worker and the sweeper: see docs/deployment.md."]
        self.stdout.write("\n".join(lines))  # at once, for a script that waits for the first line
        self.stdout.flush()


def room_command(host: str, port: int, site_url: str) -> str:
    """The command that lets a room's phones in, or nothing if they can come in already."""
    is_local = host != EVERY_INTERFACE and is_this_computer(f"//[{host}]" if ":" in host else f"//{host}")
    has_proxy = site_url and urlsplit(site_url).port != port
    unset = "SITE_URL= " if site_url and is_this_computer(site_url) else ""
    if not (unset or (is_local and not has_proxy)):
        return ""
    arguments = f"--host {EVERY_INTERFACE}" + (f" --port {port}" if port != USUAL_PORT else "")
    return unset + (f'make run ARGS="{arguments}"' if IN_CHECKOUT else f"brierpatch serve {arguments}")


def _back_up_before_upgrade() -> Path | None:
    if connection.vendor != "sqlite" or not has_site():
        return None
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return None
    folder = HOME / "before-upgrade"
    shutil.rmtree(folder, ignore_errors=True)  # an upgrade is all or nothing, so the database is whole
    save_backup(folder, with_data_files=False)  # an upgrade changes none that is stored
    return folder


def _leave_one_database_file() -> None:
    """Empty the write-ahead log, which someone who copies the stopped database may not know about."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA busy_timeout=1000")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _network_addresses() -> list[str]:
    """The first goes into links and QR codes, so those that a room could share come first."""
    adapters = sorted(ifaddr.get_adapters(), key=lambda adapter: bool(VIRTUAL.search(adapter.nice_name)))
    addresses = [ip_address(str(ip.ip)) for adapter in adapters for ip in adapter.ips if ip.is_IPv4]
    shared = [str(address) for address in addresses if not address.is_loopback and not address.is_link_local]
    return shared or ["127.0.0.1"]
