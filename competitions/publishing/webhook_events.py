"""What webhooks hear of results."""

from collections.abc import Iterator, Sequence

from django.db.models import Exists, OuterRef, Q

from ..models import Result, Webhook
from ..notifications.webhooks.events import LEADERS, Data, Event, Quote, link, podium
from .results import results_of


class ResultPublished(Event):
    name, label, order = "result.published", "A result is published", 50
    entrants_in = "places"
    progress_fields = ("last_result",)

    def behind(self) -> Q:
        newer = Result.objects.filter(tournament=OuterRef("tournament"), version__gt=OuterRef("last_result"))
        return Q(Exists(newer))

    def news(self, webhook: Webhook) -> Iterator[Data]:
        for result in results_of(webhook.tournament).filter(version__gt=webhook.last_result).reverse():
            webhook.last_result = result.version
            yield {
                "url": link("result_version", webhook.tournament.slug, result.version),
                "version": result.version,
                "places": [
                    {"place": place, "entrant": number, "cents": cents}
                    for place, number, cents in result.places[:LEADERS]
                ],
            }

    def sentences(self, latest: Sequence[Data], quote: Quote) -> list[str]:
        [data] = latest
        news = "the result is out" if data["version"] == 1 else "the result has been corrected"
        return [news, *podium(data["places"], "place", quote)]
