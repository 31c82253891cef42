"""Real data and expected scores, which live outside the repository."""

import os
from pathlib import Path

import pytest


def shared(relative):
    folder = os.environ.get("BRIERPATCH_SHARED")
    if not folder:
        pytest.skip("BRIERPATCH_SHARED does not name the folder of real data")
    path = Path(folder).resolve() / relative
    assert path.exists(), f"{path} is missing"
    return path
