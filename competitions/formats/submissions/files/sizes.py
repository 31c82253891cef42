"""How large a submission to a solution can be. It rests only on what entrants are told."""

import math

from competitions.core import limits

from .solution import SolutionFile

NUMBER_BYTES = len(",1.2345678901234567e-100")  # a float64 at full precision
SPARE_CELL_BYTES, SPARE_ROW_BYTES = 8, 40  # for quotes, longer formats and a column of row numbers


def full_bytes(solution: SolutionFile) -> int:
    """The size of a plain submission at full precision."""
    scored = solution.scored
    names_a_class = scored.metric.gives in ("labels", "grades")
    cell = (
        max(len(name.encode()) for name in scored.options or ["False"]) + 1 if names_a_class else NUMBER_BYTES
    )
    return solution.places.text_bytes + len(solution.ids) * (scored.width * cell + len("\r\n"))


def submission_bytes(solution: SolutionFile) -> int:
    """The most that a submission may take, as it is sent and once it is unpacked."""
    spare = len(solution.ids) * (solution.scored.width * SPARE_CELL_BYTES + SPARE_ROW_BYTES)
    most = math.ceil((full_bytes(solution) + spare) / limits.MEGABYTE) * limits.MEGABYTE
    return max(limits.UPLOAD_BYTES, min(most, limits.TEST_SET_FILE_BYTES))
