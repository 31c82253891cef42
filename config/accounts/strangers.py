"""Anyone can type any address, so mail to people who have never been here is rationed.

Only unanswered mail counts, so a class of any size gets in from one network. Members' mail counts too,
though it is always sent, so that a warning never shows who has an account.
"""

from datetime import timedelta
from ipaddress import ip_network

from allauth.account.models import EmailAddress
from django.contrib import messages
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from competitions.models import User

from ..models import UnansweredMail

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
FOR_A_NETWORK = {HOUR: 120, DAY: 300}
FOR_AN_ADDRESS = 10  # in a day

NETWORK_IS_WAITING = (
    "Many people on this network have not yet used the mail that we sent them, so a new address gets none "
    "for now. Try again in a minute, or on another network, such as your phone’s."
)
ADDRESS_IS_WAITING = (
    f"This address has had {FOR_AN_ADDRESS} mails from us today. If it is new here, it gets no more until "
    "tomorrow."
)


def is_stranger(user: User | None) -> bool:
    return not (user and (user.last_login or EmailAddress.objects.filter(user=user, verified=True).exists()))


def network_is_waiting(request: HttpRequest) -> bool:
    asked = UnansweredMail.objects.filter(network=_network_of(request))
    now = timezone.now()
    return any(asked.filter(asked_at__gt=now - span).count() >= most for span, most in FOR_A_NETWORK.items())


def count_mail(request: HttpRequest, address: str) -> bool:
    """Whether it is within the limits. If it is not, the visitor is told."""
    today = UnansweredMail.objects.filter(address=_digest(address), asked_at__gt=timezone.now() - DAY)
    if network_is_waiting(request):
        warning = NETWORK_IS_WAITING
    elif today.count() >= FOR_AN_ADDRESS:
        warning = ADDRESS_IS_WAITING
    else:
        UnansweredMail.objects.create(address=_digest(address), network=_network_of(request))
        return True
    messages.warning(request, warning, "mail-limit")
    return False


def mark_answered(address: str) -> None:
    UnansweredMail.objects.filter(address=_digest(address)).delete()


def forget_old_mail() -> None:
    UnansweredMail.objects.filter(asked_at__lt=timezone.now() - DAY).delete()


def _network_of(request: HttpRequest) -> str:
    client = request.META["REMOTE_ADDR"]
    if ":" in client and "." not in client:  # one IPv6 customer has a whole block
        client = str(ip_network((client.partition("%")[0], 64), strict=False))
    return _digest(client)


def _digest(text: str) -> str:
    return salted_hmac("brierpatch.strangers", text.lower(), algorithm="sha256").hexdigest()
