"""`python -m tests.upgrades.make_fixture` writes this version's fixture. It needs PostgreSQL's programs.

Run it just before a release. Never remake the fixture of a version that is out.
"""

import json
import tempfile
import tomllib

from config.settings.environment import SQLITE_FILE
from tests.servers import Postgres
from tests.system.site import ROOT, Site

from . import dumps


def call(site, module, function):
    """Its standard output."""
    code = f"from tests.upgrades.{module} import {function}; {function}()"
    return site.manage("shell", "--no-imports", "--command", code).stdout


def main():
    folder = dumps.RELEASES / tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    with tempfile.TemporaryDirectory() as home, Postgres() as postgres:
        site = Site(home)
        site.manage("migrate")
        call(site, "simulated", "play")
        expected = json.loads(call(site, "reading", "print_published"))
        Site(home, DATABASE_URL=postgres.url).manage("copy_from_sqlite", site.home / SQLITE_FILE)
        folder.mkdir(parents=True, exist_ok=True)
        dumps.save(folder, site.home, postgres.url)
    (folder / dumps.EXPECTED).write_text(_an_item_a_line(expected))
    print(f"Wrote {folder.relative_to(ROOT)}")


def _an_item_a_line(expected):
    parts = []
    for part, items in expected.items():
        lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(item)}" for name, item in items.items())
        parts.append(f'"{part}": {{\n{lines}\n}}')
    return "{\n" + ",\n".join(parts) + "\n}\n"


if __name__ == "__main__":
    main()
