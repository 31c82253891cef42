import pytest


@pytest.fixture(autouse=True)
def host_project_settings(db, settings):
    """As in another project, where addresses are trusted and accounts are not ours."""
    settings.BRIERPATCH = settings.BRIERPATCH | {"NOTICE_USERS": {}, "DELETE_ACCOUNTS": False}
