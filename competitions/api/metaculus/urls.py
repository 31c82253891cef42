from django.urls import include, path, re_path

from ...formats.routes import only_under
from ...models import Tournament
from ..site import Unknown
from . import endpoints

routes = [
    path("", endpoints.Me.as_view(), name="api_metaculus_root"),
    re_path(r"^users/me/?$", endpoints.Me.as_view(), name="api_metaculus_me"),
    path("posts/", endpoints.Posts.as_view(), name="api_metaculus_posts"),
    path("posts/<int:post>/", endpoints.Post.as_view(), name="api_metaculus_post"),
    path("questions/forecast/", endpoints.Forecasts.as_view(), name="api_metaculus_forecasts"),
    path("comments/", endpoints.Comments.as_view(), name="api_metaculus_comments"),
    path("comments/create/", endpoints.NewComment.as_view(), name="api_metaculus_comment"),
]

urlpatterns = [
    path("", include(routes), only_under(Tournament.Format.QUESTIONS)),
    re_path(r"^(?P<unknown>[\s\S]+)$", Unknown.as_view(), name="api_metaculus_unknown"),
]
