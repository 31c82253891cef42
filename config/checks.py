from typing import Any

from django.conf import settings
from django.core import checks


@checks.register(checks.Tags.security, deploy=True)
def check_proxy_count(**_: Any) -> list[checks.CheckMessage]:
    if settings.SECURE_PROXY_SSL_HEADER and settings.TRUSTED_PROXIES < 1:
        message = "SITE_URL is https, but no proxy is trusted, so all visitors share the proxy's rate limits."
        hint = "Set BRIERPATCH_TRUSTED_PROXIES to the number of proxies in front of the site."
        return [checks.Warning(message, hint=hint, id="brierpatch_site.W001")]
    return []
