from django.urls import include, path

from ..api.reference import reference
from . import console, pages, publishing

app_name = "competitions"

urlpatterns = [
    path("api/v1/", include("competitions.api.urls")),  # first, because it is the busiest
    path("api/metaculus/", include("competitions.api.metaculus.urls")),
    path("api/", reference, name="api_reference"),
    *pages.urlpatterns,
    *console.urlpatterns,
    *publishing.urlpatterns,
]
