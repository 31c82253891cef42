from django.urls import path, re_path

from ..site import Unknown
from . import endpoints

urlpatterns = [
    path("", endpoints.Me.as_view(), name="api_metaculus_root"),
    re_path(r"^users/me/?$", endpoints.Me.as_view(), name="api_metaculus_me"),
    path("posts/", endpoints.Posts.as_view(), name="api_metaculus_posts"),
    path("posts/<int:post>/", endpoints.Post.as_view(), name="api_metaculus_post"),
    path("questions/forecast/", endpoints.Forecasts.as_view(), name="api_metaculus_forecasts"),
    path("comments/", endpoints.Comments.as_view(), name="api_metaculus_comments"),
    path("comments/create/", endpoints.NewComment.as_view(), name="api_metaculus_comment"),
    re_path(r"^(?P<unknown>[\s\S]+)$", Unknown.as_view(), name="api_metaculus_unknown"),
]
