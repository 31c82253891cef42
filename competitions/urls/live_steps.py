"""The steps of a live round. The ways into one are in live.py."""

from django.urls import path

from ..views.live import phone, presenter
from .questions import QUESTIONS

urlpatterns = [
    path("t/<slug:slug>/live/step/", phone.step, QUESTIONS, name="live_step"),
    # The web server knows a forecast by the end of its path, and gives it a thread from the reserve.
    path("t/<slug:slug>/live/<int:number>/forecast/", phone.forecast, QUESTIONS, name="live_forecast"),
    path("t/<slug:slug>/present/", presenter.present, QUESTIONS, name="present"),
]
