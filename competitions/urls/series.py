from django.urls import path

from ..views import series

urlpatterns = [
    path("new/series/", series.new, name="new_series"),
    path("series/<slug:series>/", series.table, name="series"),
    path("series/<slug:series>/me/", series.entries, name="series_entries"),
    path("series/<slug:series>/host/", series.host, name="host_series"),
    path("series/<slug:series>/host/tournaments/", series.change_tournaments, name="series_tournaments"),
    path("series/<slug:series>/host/gradebook.csv", series.gradebook_csv, name="series_gradebook"),
]
