from datetime import timedelta

import pytest

from competitions.jobs.retries import SHORT_WAIT, retry_wait
from competitions.notifications.webhooks.sending import WebhookOutbox


@pytest.mark.parametrize(("tries", "seconds"), [(1, 5), (2, 20), (3, 80), (4, 300), (5_000, 300)])
def test_each_wait_is_four_times_the_last_up_to_a_limit(tries, seconds):
    assert retry_wait(tries, at_most=SHORT_WAIT) == timedelta(seconds=seconds)


def test_a_webhooks_tries_take_about_eight_hours():
    waits = sum(map(retry_wait, range(1, WebhookOutbox.most_tries)), timedelta())
    assert round(waits / timedelta(hours=1)) == 8
