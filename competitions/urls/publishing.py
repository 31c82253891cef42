from django.urls import path

from ..views import results
from ..views.console import publishing

urlpatterns = [
    path("t/<slug:slug>/result/", results.result, name="result"),
    path("t/<slug:slug>/host/publish/", publishing.publish, name="publish"),
]
