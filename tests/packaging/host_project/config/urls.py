from django.contrib import admin
from django.contrib.auth.views import LoginView
from django.urls import include, path
from django.views.generic import TemplateView

urlpatterns = [
    path("", TemplateView.as_view(template_name="club.html")),
    path("door/", LoginView.as_view(), name="door"),
    path("admin/", admin.site.urls),
    path("games/forecasting/", include("competitions.urls")),
]
