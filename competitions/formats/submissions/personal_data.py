"""A person's submissions."""

from typing import Any

from competitions.core.features import PersonalData
from competitions.models import Entrant, Rescore, Submission, TestSet
from scoring.metrics import all_metrics


class OwnSubmissions(PersonalData):
    """Erasure takes the files' names and the descriptions. The predictions and their scores stay."""

    models = (Submission, Rescore)

    def of_entry(self, entrant: Entrant) -> dict[str, Any]:
        # A metric whose package has gone must not keep anyone from their data.
        scored = TestSet.objects.filter(pk=entrant.tournament_id, metric__in=all_metrics()).exists()
        return {
            "submissions": [
                {
                    "number": each.number,
                    "file": each.file_name,
                    "description": each.description,
                    "late": each.late,
                    "made_at": each.made_at.isoformat(),
                    "public_score": each.public_score if scored else None,
                }
                for each in entrant.submissions.defer("data").order_by("number")
            ]
        }

    def erase_entry(self, entrant: Entrant) -> None:
        entrant.submissions.update(file_name="", description="")
