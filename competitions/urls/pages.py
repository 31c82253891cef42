from django.urls import path

from ..views import leaderboard, tournaments

urlpatterns = [
    path("", tournaments.home, name="home"),
    path("t/<slug:slug>/", tournaments.overview, name="tournament"),
    path("t/<slug:slug>/rules/", tournaments.rules, name="rules"),
    path("t/<slug:slug>/leaderboard/", leaderboard.leaderboard, name="leaderboard"),
    path("t/<slug:slug>/leaderboard.csv", leaderboard.leaderboard_csv, name="leaderboard_csv"),
]
