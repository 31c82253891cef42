import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.servers import program

from .compose import documented, read_services
from .site import ROOT

REQUIRED = {"SITE_URL": "https://forecast.example.org", "SECRET_KEY": "key", "POSTGRES_PASSWORD": "password"}


def compose_config(folder, variables):
    """What Compose makes of the file, with .env.example filled in."""
    shutil.copy(ROOT / "docker-compose.yml", folder)
    dot_env = (ROOT / ".env.example").read_text()
    for name, value in variables.items():
        dot_env = re.sub(rf"(?m)^({name}='?)", rf"\g<1>{value}", dot_env)
    (folder / ".env").write_text(dot_env)
    command = [program("docker-compose"), "--profile", "gpu", "config"]
    return subprocess.run(
        command, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True
    )


def test_compose_reads_the_file_as_the_other_tests_do(tmp_path):
    done = compose_config(tmp_path, REQUIRED)
    assert done.returncode == 0, done.stderr
    theirs, ours = (
        yaml.safe_load(done.stdout)["services"],
        read_services(REQUIRED | {"BRIERPATCH_TRUSTED_PROXIES": "0"}),
    )
    assert theirs.keys() == ours.keys()
    for name, service in theirs.items():
        assert service["command"] == ours[name]["command"]
        assert service.get("environment", {}) == ours[name]["environment"]
        assert ("ports" in service) == (name == "web")
        assert "test" in service["healthcheck"] or name == "migrate"
    assert "127.0.0.1" in str(theirs["web"]["ports"])


@pytest.mark.parametrize("missing", REQUIRED)
def test_there_is_no_default_secret_or_address(tmp_path, missing):
    done = compose_config(tmp_path, {name: value for name, value in REQUIRED.items() if name != missing})
    assert done.returncode
    assert f"Set {missing} in .env" in done.stderr


@pytest.mark.parametrize("page", [".env.example", "docs/guides/deploying.md"])
def test_a_secret_typed_into_an_example_keeps_its_dollar_sign(page):
    """Compose 2 expands `$` where a shell does. The version that checks the file here does not."""
    names = "SECRET_KEY|POSTGRES_PASSWORD|BRIERPATCH_METRICS_TOKEN|EMAIL_URL|EMAIL_FROM|OPENID_PROVIDERS"
    examples = re.findall(rf"(?m)^[# ]*(?:{names})=(['\"]?)(.*)", (ROOT / page).read_text())
    assert examples
    for quote, rest in examples:
        printed = subprocess.check_output(["sh", "-c", f"echo {quote}pa$word{rest}"], text=True)
        assert printed.startswith("pa$word")


def test_an_upgrade_rebuilds_the_gpu_worker_which_has_a_card_of_its_own(tmp_path):
    services = yaml.safe_load(compose_config(tmp_path, REQUIRED).stdout)["services"]
    [card] = services["scoring-gpu"]["deploy"]["resources"]["reservations"]["devices"]
    assert (card["device_ids"], "count" in card) == (["0"], False)
    [profile] = services["scoring-gpu"]["profiles"]
    assert documented("Upgrade")[0][0].startswith(f"docker compose --profile {profile} build")


def test_the_image_is_not_root_and_copies_only_what_is_let_through():
    dockerfile = (ROOT / "Dockerfile").read_text()
    assert int(re.findall(r"^USER (\d+)$", dockerfile, re.MULTILINE)[-1]) > 0
    copied = set(re.findall(r"^COPY (\S+)", dockerfile, re.MULTILINE))
    assert copied == set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert all((ROOT / path).exists() for path in copied)


PRINT_VARIABLES_READ = """
import environ
get_value = environ.Env.get_value
environ.Env.get_value = lambda env, name, *rest, **named: print(name) or get_value(env, name, *rest, **named)
import config.gunicorn, config.settings
"""


def test_the_manual_lists_every_variable(tmp_path):
    command = [sys.executable, "-c", PRINT_VARIABLES_READ]
    read = set(subprocess.check_output(command, cwd=ROOT, env={"HOME": tmp_path}, text=True).split())
    read |= set(re.findall(r"\$\{(\w+)", (ROOT / "docker-compose.yml").read_text()))
    assert read == set(
        re.findall(
            r"^\| `([A-Z_]+)`",
            (ROOT / "docs/settings.md").read_text().partition("`BRIERPATCH` dict")[0],
            re.MULTILINE,
        )
    )
