import os

import pytest

from .installing import build, copy_checkout


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    if os.environ.get("DATABASE_URL"):
        pytest.skip("Packaging is tested once, in the run on SQLite")
    # Its own path matches .gitignore, as that of a checkout in /var/www does.
    return copy_checkout(tmp_path_factory.mktemp("source") / "var" / "brierpatch")


@pytest.fixture(scope="session")
def wheel(checkout, tmp_path_factory):
    return build(checkout, "wheel", tmp_path_factory.mktemp("wheel"))
