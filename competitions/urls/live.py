from django.urls import path, re_path

from ..formats.routes import only_under
from ..models import Tournament
from ..views.live import door, joining, keeping, phone

QUESTIONS = only_under(Tournament.Format.QUESTIONS)

urlpatterns = [
    re_path(r"^j/(?P<code>[^/]*)/?$", joining.by_code, name="by_code"),
    path("t/<slug:slug>/live/", phone.live, QUESTIONS, name="live"),
    path("t/<slug:slug>/me/keep/", keeping.keep, QUESTIONS, name="keep_entry"),
    path("t/<slug:slug>/host/door/", door.door, QUESTIONS, name="door"),
]
