from django.urls import path, re_path

from ..formats.routes import only_under
from ..models import Tournament
from ..views.live import joining, phone

QUESTIONS = only_under(Tournament.Format.QUESTIONS)

urlpatterns = [
    re_path(r"^j/(?P<code>[^/]*)/?$", joining.by_code, name="by_code"),
    path("t/<slug:slug>/live/", phone.live, QUESTIONS, name="live"),
]
