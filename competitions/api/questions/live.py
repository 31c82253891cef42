from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from ...core.errors import Invalid
from ...live import presenting
from ...live.room import answer_count
from ...live.steps import Step, position_of
from ...models import Tournament
from ...people.access import Access
from ..base import Endpoint, Who, operation
from ..fields import Body, Choice, Whole


class LiveStepSerializer(serializers.Serializer):
    step = Choice([step.value for step in Step])
    at = serializers.CharField(help_text="Names this step. Send it back to move on.")
    question = serializers.IntegerField(allow_null=True, help_text="The number of the one on the screen.")
    answers = serializers.IntegerField(allow_null=True, help_text="Null on a private question.")
    seconds_left = serializers.FloatField(allow_null=True)


class LiveMove(Body):
    at = serializers.CharField(help_text="At any other step, the move is refused with `moved_on`.")
    move = Choice(["forward", "back", "end"], default="forward")
    seconds = Whole(required=False, help_text="The timer, if the move opens a question.")
    question = Whole(required=False, help_text="With `back`: the number of one that has no outcome yet.")


class Live(Endpoint):
    @operation("get_live_step", Who.HOST, returns=LiveStepSerializer)
    def get(self, request: Request, access: Access) -> Any:
        """The step that the presenter's page and the phones show."""
        return _step(access.tournament)

    @operation("move_live_round", Who.HOST, body=LiveMove(), returns=LiveStepSerializer)
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Do what the presenter's key does. At the step `end`, that finishes the tournament.

        To show an outcome, resolve the question as usual.
        """
        tournament, move = access.tournament, body["move"]
        for name, wanted in ("seconds", "forward"), ("question", "back"):
            if name in body and move != wanted:
                raise Invalid("unused_field", f"“{name}” goes only with the move “{wanted}”.", item=name)
        if move == "forward":
            presenting.step_forward(tournament, host=request.user, at=body["at"], seconds=body.get("seconds"))
        elif move == "back":
            presenting.step_back(tournament, host=request.user, at=body["at"], number=body.get("question"))
        else:
            presenting.end_round(tournament, host=request.user, at=body["at"])
        return _step(tournament)


def _step(tournament: Tournament) -> dict[str, Any]:
    position = position_of(tournament)
    return {
        "step": position.step.value,
        "at": position.key,
        "question": position.question.number if position.question else None,
        "answers": answer_count(position.question) if position.question else None,
        "seconds_left": position.seconds_left,
    }
