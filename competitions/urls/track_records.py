from django.urls import path

from ..views import track_records

urlpatterns = [
    path("account/record/", track_records.track_record, name="track_record"),
    path("account/record.csv", track_records.track_record_csv, name="track_record_csv"),
    path("account/record/share/", track_records.share, name="share_record"),
    path("record/<slug:token>/", track_records.shared_record, name="shared_record"),
    path("record/<slug:token>.csv", track_records.shared_record_csv, name="shared_record_csv"),
]
