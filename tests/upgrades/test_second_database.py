"""Without a router, Django applies every app's migrations to each of a project's databases."""

from django.db import connections
from django.db.migrations.executor import MigrationExecutor

from tests.system.conftest import database, site  # noqa: F401

from .make_fixture import call


def test_a_second_database_can_be_migrated_after_the_default_one(site):  # noqa: F811
    site.manage("migrate")
    assert call(site, "test_second_database", "migrate_another").strip() == "0 left"


def migrate_another():
    """Runs in the site's own process."""
    another = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
    connections.settings["another"] = connections.configure_settings({"default": another})["default"]
    executor = MigrationExecutor(connections["another"])
    latest = executor.loader.graph.leaf_nodes()
    executor.migrate(latest)
    print(len(MigrationExecutor(connections["another"]).migration_plan(latest)), "left")
