"""The pages of proposed questions."""

from django.urls import include, path

from ..views.questions import proposals
from .questions import QUESTIONS

pages = [
    path("proposals/", proposals.proposals, name="proposals"),
    path("proposals/<int:number>/withdraw/", proposals.withdraw, name="withdraw_proposal"),
    path("host/questions/proposals/", proposals.review_all, name="review_proposals"),
    path("host/questions/proposals/<int:number>/", proposals.review, name="review_proposal"),
    path("host/questions/proposals/<int:number>/decline/", proposals.decline, name="decline_proposal"),
]

urlpatterns = [path("t/<slug:slug>/", include(pages), QUESTIONS)]
