from django.urls import path

from ..views import profile

urlpatterns = [
    path("account/", profile.profile, name="profile"),
    path("account/data.json", profile.download_data, name="own_data"),
    path("account/delete/", profile.delete_data, name="delete_data"),
    path("opt-out/<str:token>/", profile.opt_out, name="opt_out"),
]
