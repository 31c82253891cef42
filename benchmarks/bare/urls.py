from django.urls import path
from rest_framework.permissions import IsAuthenticated
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from competitions.api.base import Endpoint
from config import urls


class Bare(APIView):
    """The API's authentication, with no rate limit."""

    authentication_classes = Endpoint.authentication_classes
    permission_classes = (IsAuthenticated,)
    renderer_classes = (JSONRenderer,)

    def get(self, request: Request) -> Response:
        return Response({})


urlpatterns = [path("bare/", Bare.as_view()), *urls.urlpatterns]
