from django.urls import path

from ..views import discussion
from ..views.console import comments

urlpatterns = [
    path("t/<slug:slug>/discussion/", discussion.discussion, name="discussion"),
    path("t/<slug:slug>/discussion/<slug:comment_id>/", discussion.comment, name="comment"),
    path("t/<slug:slug>/host/comments/", comments.comments, name="moderate"),
]
