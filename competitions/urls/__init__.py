from django.urls import include, path, re_path

from ..api.reference import reference
from . import (
    console,
    discussion,
    live,
    pages,
    proposals,
    publishing,
    questions,
    series,
    submissions,
    track_records,
)

app_name = "competitions"

urlpatterns = [
    path("api/v1/", include("competitions.api.urls")),  # first, because it is the busiest
    *live.urlpatterns,  # each phone in a room asks every second
    re_path(r"^api/metaculus/(?:t/(?P<slug>[-a-zA-Z0-9_]+)/)?", include("competitions.api.metaculus.urls")),
    path("api/", reference, name="api_reference"),
    *pages.urlpatterns,
    *console.urlpatterns,
    *discussion.urlpatterns,
    *publishing.urlpatterns,
    *questions.urlpatterns,
    *proposals.urlpatterns,
    *series.urlpatterns,
    *submissions.urlpatterns,
    *track_records.urlpatterns,
]
