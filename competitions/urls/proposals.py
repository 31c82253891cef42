"""The pages of proposed questions."""

from django.urls import URLResolver

urlpatterns: list[URLResolver] = []
