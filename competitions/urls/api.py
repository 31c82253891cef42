from django.urls import include, path

from ..api.reference import reference

urlpatterns = [
    path("api/", reference, name="api_reference"),
    path("api/v1/", include("competitions.api.urls")),
]
