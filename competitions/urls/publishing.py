from django.urls import include, path

from ..views import results
from ..views.console import finish, publishing

console = [
    path("", publishing.publish, name="publish"),
    path("finish/", finish.finish, name="finish"),
    path("review/", publishing.start_review, name="start_review"),
    path("groups/<slug:key>/", publishing.decide_group, name="decide_group"),
    path("seal/", publishing.seal, name="seal"),
    path("result/", publishing.release, name="publish_result"),
    path("correction/", publishing.correct, name="open_correction"),
    path("correction/withdraw/", publishing.withdraw, name="withdraw_correction"),
]

urlpatterns = [
    path("t/<slug:slug>/result/", results.result, name="result"),
    path("t/<slug:slug>/result/<int:version>/", results.result, name="result_version"),
    path("t/<slug:slug>/result/<int:version>/bundle.zip", results.bundle, name="bundle"),
    path("t/<slug:slug>/seals/<int:number>/receipt.json", results.receipt, name="receipt"),
    path("t/<slug:slug>/host/publish/", include(console)),
]
