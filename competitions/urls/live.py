from django.urls import path, re_path

from ..views.live import door, joining, keeping, phone, presenter
from .questions import QUESTIONS

urlpatterns = [
    path("t/<slug:slug>/live/step/", phone.step, QUESTIONS, name="live_step"),
    # The web server knows a forecast by the end of its path, and gives it a thread from the reserve.
    path("t/<slug:slug>/live/<int:number>/forecast/", phone.forecast, QUESTIONS, name="live_forecast"),
    path("t/<slug:slug>/live/", phone.live, QUESTIONS, name="live"),
    path("t/<slug:slug>/present/", presenter.present, QUESTIONS, name="present"),
    path("t/<slug:slug>/me/keep/", keeping.keep, QUESTIONS, name="keep_entry"),
    path("t/<slug:slug>/host/door/", door.door, QUESTIONS, name="door"),
    re_path(r"^j/(?P<code>[^/]*)/?$", joining.by_code, name="by_code"),
]
