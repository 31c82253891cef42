import gc
import io
from wsgiref.util import FileWrapper

import pytest
from django.contrib.auth import get_user_model
from django.core.handlers.wsgi import WSGIHandler
from django.db import transaction

from competitions.core.ranges import ranged_download
from tests.factories import make_user


class Downloads(WSGIHandler):
    def get_response(self, request):
        return ranged_download(request, lambda: io.BytesIO(b"id"), name="train.csv", size=2, version="1")


@pytest.mark.django_db(transaction=True)
def test_collecting_a_finished_download_leaves_a_later_transaction_alone(rf):
    gc.disable()
    try:
        body = Downloads()(rf.get("/").environ | {"wsgi.file_wrapper": FileWrapper}, lambda *_: None)
        assert list(body) == [b"id"]
        body.close()
        del body
    finally:
        with transaction.atomic():
            make_user()
            gc.enable()
            gc.collect()
    assert get_user_model().objects.count() == 1
