import pytest
from allauth.account.adapter import get_adapter
from django.utils import timezone
from rest_framework.throttling import BaseThrottle

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "192.0.2.1", "192.0.2.1"),
        (1, "198.51.100.9, 192.0.2.1", "192.0.2.1"),
        (1, "2001:db8::1", "2001:db8::1"),
        (2, "198.51.100.9,192.0.2.1, 10.0.0.1", "192.0.2.1"),
        (2, "192.0.2.1", "127.0.0.1"),
        (1, "not an address", "127.0.0.1"),
        (1, "", "127.0.0.1"),
    ],
)
def test_both_rate_limiters_see_the_real_client(client, settings, proxies, forwarded, address):
    settings.TRUSTED_PROXIES = proxies
    request = client.get("/", headers={"X-Forwarded-For": forwarded}).wsgi_request
    assert get_adapter().get_client_ip(request) == BaseThrottle().get_ident(request) == address


@pytest.mark.parametrize(("proxies", "statuses"), [(None, [200, 429]), (1, [200, 200])])
def test_a_forged_address_earns_no_new_allowance_by_default(client, settings, set_clock, proxies, statuses):
    set_clock(timezone.now())
    settings.BRIERPATCH = settings.BRIERPATCH | {"API_RATE": "1/min"}
    if proxies:
        settings.TRUSTED_PROXIES = proxies
    answers = [
        client.get("/api/v1/tournaments/", headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in (1, 2)
    ]
    assert [answer.status_code for answer in answers] == statuses
