"""Every route in the URL conf, so that a test of them all cannot miss a new one."""

from dataclasses import dataclass

from django.urls import URLResolver, get_resolver, reverse


@dataclass(frozen=True)
class Route:
    name: str
    parameters: tuple[str, ...]

    @property
    def short_name(self):
        return self.name.removeprefix("competitions:")

    def path(self, arguments):
        return reverse(self.name, kwargs={name: arguments[name] for name in self.parameters})


def all_routes():
    return list(_walk(get_resolver().url_patterns, "", ()))


def _walk(patterns, namespace, parameters):
    for pattern in patterns:
        found = (*parameters, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            yield from _walk(
                pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else namespace, found
            )
        else:
            assert pattern.name, f"{pattern} needs a name"
            yield Route(namespace + pattern.name, found)
