"""A project fresh from `startproject`, set up with the guide's own code."""

import re

from tests.system.site import ROOT

from .installing import Installation

SIGN_IN = """
from django.test import Client
User.objects.create_user("ada", password="a long test password")
client = Client(headers={"Host": "localhost"})
door = client.get("/tournaments/account/").url
assert 'name="password"' in client.get(door).text
page = client.post(door, {"username": "ada", "password": "a long test password"}, follow=True)
print(page.status_code, page.request["PATH_INFO"])
"""


def test_someone_who_is_not_staff_can_sign_in_and_the_admins_door_is_warned_of(wheel, tmp_path):
    guide = (ROOT / "docs/guides/plugin.md").read_text().partition("## Set up")[2]
    settings, urls, celery, *_ = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    with Installation(tmp_path, wheel) as project:

        def add(name, code):
            with (project.cwd / "mysite" / name).open("a") as file:
                file.write(code)

        project.run("python", "-m", "django", "startproject", "mysite", ".")
        add("settings.py", settings + 'CELERY_BROKER_URL = "memory://"\n')
        add("urls.py", urls), add("celery.py", celery), add("__init__.py", "from .celery import app\n")
        project.run("python", "manage.py", "migrate")
        signed_in = project.run("python", "manage.py", "shell", "-c", SIGN_IN)
        assert signed_in.endswith("200 /tournaments/account/\n")

        add("settings.py", 'LOGIN_URL = "admin:login"\n')
        ids = "from django.core.checks import run_checks; print([each.id for each in run_checks()])"
        assert project.run("python", "manage.py", "shell", "-c", ids).endswith("['competitions.W012']\n")
