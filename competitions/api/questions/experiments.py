from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request

from scoring import registry

from ...core import limits
from ...experiments.comparisons import MOST_SIZES, cancel_experiment, start_experiment
from ...models import Run
from ...people.access import Access
from ..base import Endpoint, Who, operation
from ..fields import Body, Several, Text, Whole
from ..runs import RunSerializer


class NewExperimentSerializer(Body):
    mechanisms = Several(
        Text(limits.NAME_LENGTH), MOST_SIZES, default=list(registry.COMPARED), help_text="Beside standard."
    )
    train = Several(Whole(), MOST_SIZES, default=[], help_text="Numbers of questions to score.")
    test = Whole(default=None, allow_null=True, help_text="The number of questions to hold out.")
    splits = Whole(default=150)


class ExperimentSerializer(RunSerializer):
    result = serializers.DictField(
        allow_null=True, help_text="What `evaluate --format json` prints, once done."
    )


class Experiments(Endpoint):
    @operation(
        "start_experiment", Who.HOST, body=NewExperimentSerializer(), returns=ExperimentSerializer, status=201
    )
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Test, in the background, how well each mechanism predicts accuracy on held-out questions."""
        return ExperimentSerializer(start_experiment(access.tournament, host=request.user, **body)).data


class OneExperiment(Endpoint):
    @operation("get_experiment", Who.HOST, returns=ExperimentSerializer)
    def get(self, request: Request, access: Access, run_id: int) -> Any:
        """Its progress, and then its result."""
        return ExperimentSerializer(
            get_object_or_404(access.tournament.runs, pk=run_id, kind=Run.Kind.EXPERIMENT)
        ).data


class Cancellation(Endpoint):
    @operation("cancel_experiment", Who.HOST, returns=ExperimentSerializer)
    def post(self, request: Request, access: Access, run_id: int) -> Any:
        """Stop it. One that has already ended stays as it is."""
        run = get_object_or_404(access.tournament.runs, pk=run_id, kind=Run.Kind.EXPERIMENT)
        return ExperimentSerializer(cancel_experiment(access.tournament, run, host=request.user)).data
