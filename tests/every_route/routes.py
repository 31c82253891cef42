"""Every route in the URL conf, so that a test of them all cannot miss a new one."""

from dataclasses import dataclass

from django.urls import URLResolver, get_resolver, reverse

from competitions.formats.base import pages_of
from competitions.models import Tournament


@dataclass(frozen=True)
class Route:
    name: str
    parameters: tuple[str, ...]
    format: str | None  # as the URL conf states it
    module: str  # of its view

    @property
    def short_name(self):
        return self.name.removeprefix("competitions:")

    @property
    def written_for(self):
        """The format in whose folder its view lies, if any."""
        folders = {pages_of(Tournament(format=each)).folder: each for each in Tournament.Format.values}
        return next((folders[name] for name in self.module.split(".") if name in folders), None)

    def path(self, arguments):
        return reverse(self.name, kwargs={name: arguments[name] for name in self.parameters})


def all_routes():
    return list(_walk(get_resolver().url_patterns, "", (), {}))


def _walk(patterns, namespace, parameters, options):
    for pattern in patterns:
        found = (*parameters, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from _walk(pattern.url_patterns, inner, found, options | pattern.default_kwargs)
        else:
            assert pattern.name, f"{pattern} needs a name"
            format = (options | pattern.default_args).get("route_format")
            yield Route(namespace + pattern.name, found, format, pattern.callback.__module__)
