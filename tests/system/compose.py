"""docker-compose.yml and the commands in docs/deployment.md, as data."""

import re

import yaml

from .site import ROOT

VARIABLE = re.compile(r"\$\$|\$\{(\w+):([-?])([^}]*)\}")


def read_services(variables):
    """The file's services as Compose reads them, given a .env that holds these variables."""

    def fill(match):
        name, operator, fallback = match.groups()
        if name is None:
            return "$"
        return variables[name] if operator == "?" else variables.get(name) or fallback

    services = yaml.safe_load(VARIABLE.sub(fill, (ROOT / "docker-compose.yml").read_text()))["services"]
    for service in services.values():
        from_file = variables if service.pop("env_file", None) else {}
        service["environment"] = from_file | service.get("environment", {})
    return services


def documented(heading):
    """The lines of each `sh` block under a heading of the pages on deploying."""
    text = "".join((ROOT / "docs" / page).read_text() for page in ("deployment.md", "guides/deploying.md"))
    section = re.search(rf"^#+ {heading}\n(.*?)(?=^##|\Z)", text, re.MULTILINE | re.DOTALL)[1]
    return [block.splitlines() for block in re.findall(r"```sh\n(.*?)```", section, re.DOTALL)]
