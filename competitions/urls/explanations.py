from django.urls import path

from ..views import explanations, mechanisms

urlpatterns = [
    path("mechanisms/", mechanisms.comparison, name="mechanisms"),
    path("mechanisms/<str:name>/", mechanisms.mechanism, name="mechanism"),
    path("playground/", mechanisms.playground, name="playground"),
    path("t/<slug:slug>/leaderboard/<int:number>/", explanations.explanation, name="explanation"),
]
