"""Groups of entrants whose forecasts are too alike for this field. docs/uncertainty.md gives the method."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..grid import MISSED
from ..sheet import Sheet
from .likeness import BLOCK, Columns, Likeness

MIN_SHARED = 8  # fewer answers in common are evidence only in a short tournament
AMPLE_SHARED = 20  # this many always can be
MAX_RATIO = 1 / 4  # of the usual nearest distance, however many answers are shared
FALSE_ALARMS = 0.01  # chance pairs to allow for in a whole field
CHANCE_COPIES = 3  # pairs that may match exactly by chance, where so few answers are compared
SAMPLED = 2_000  # entrants from whom that is estimated
PROBES = 200  # entrants whose nearest neighbours set the usual distance
COPY_RATIO = 0.12  # of the field's breadth: neighbours this near do not count towards what is usual
SLACK = 1e-6  # mean loss that float32 may be out by


@dataclass(frozen=True)
class Group:
    """Each member is linked to another by at least `shared` answers, at most `distance` apart."""

    members: tuple[int, ...]  # columns of the sheet, or their owners, rising
    shared: int
    distance: float  # root mean square: 0.02 is two points of probability
    usual: float  # how far an entrant of this field usually is from the nearest other


@dataclass(frozen=True)
class Comparison:
    groups: list[Group]  # closest first
    needed: int  # answers that two entrants had to share
    unjudged: int  # entrants who forecast, but too little for that


def lookalikes(sheet: Sheet) -> list[Group]:
    """The groups that a host should look at, closest first. Outcomes play no part."""
    return compare_entrants(sheet).groups


def compare_entrants(sheet: Sheet, owners: Columns | None = None) -> Comparison:
    """Where an entrant may have several columns, `owners` has each column's entrant."""
    if not sheet.questions:
        return Comparison([], MIN_SHARED, 0)
    sheet = sheet.averaged()  # or copies could pass by parting at the last moment
    likeness, rng = Likeness(sheet), np.random.default_rng(0)
    answers = likeness.answers
    owners = np.arange(len(answers)) if owners is None else owners
    entrants = np.flatnonzero(answers)
    enough = _fewest_shared(sheet, entrants)
    columns, groups = np.flatnonzero(answers >= enough), []
    if len(columns) > 1:
        # In a long tournament a small overlap is the easy questions, on which everyone says the same.
        enough = int(np.clip(np.median(answers[columns]) // 2, enough, AMPLE_SHARED))
        groups = _groups(likeness, columns, owners, enough, rng)
    judged = owners[answers - likeness.neutral_answers >= enough]
    return Comparison(groups, enough, len(np.setdiff1d(owners[entrants], judged)) if len(entrants) > 1 else 0)


def _fewest_shared(sheet: Sheet, entrants: Columns) -> int:
    """Half the questions of a short tournament will do, unless strangers would match on so few by chance."""
    half = max(2, -(-len(sheet.questions) // 2))
    if half >= MIN_SHARED:
        return MIN_SHARED
    sampled = np.random.default_rng(0).permutation(entrants)[:SAMPLED]
    answers = np.split(sheet.forecasts[:, sampled], sheet.widths().cumsum()[:-1])
    own_views = [
        np.where((rows == question.maths.neutral(question.width)).all(0), MISSED, rows[0])
        for question, rows in zip(sheet.questions, answers, strict=True)
    ]
    # Copies count once, or enough of them would make a match look usual.
    distinct = np.unique(own_views, axis=1)
    counts = [np.unique(row[row != MISSED], return_counts=True)[1] for row in distinct]
    matching = sum(int((each * (each - 1)).sum()) for each in counts)
    match = matching / max(sum(int(each.sum() * (each.sum() - 1)) for each in counts), 1)
    pairs = len(entrants) * (len(entrants) - 1) / 2
    return next((s for s in range(half, MIN_SHARED) if pairs * match**s <= CHANCE_COPIES), MIN_SHARED)


def _groups(
    likeness: Likeness, columns: Columns, owners: Columns, enough: int, rng: np.random.Generator
) -> list[Group]:
    usual = _usual_distance(likeness, columns, owners, enough, rng)
    limits = usual * _ratios(likeness.questions, len(columns))
    links = _Links()
    for one, other in _close_pairs(likeness, columns, owners, enough, limits, rng):
        owner, other_owner = owners[[one, other]].tolist()
        if links.root(owner) != links.root(other_owner):
            distance, shared = likeness.exactly(one, other)
            if distance <= limits[shared]:
                links.join(owner, other_owner, shared, distance)
    return sorted(links.groups(usual), key=lambda group: (group.distance, group.members))


def _usual_distance(
    likeness: Likeness, columns: Columns, owners: Columns, enough: int, rng: np.random.Generator
) -> float:
    """The median distance to the nearest entrant with enough shared answers."""
    probes = rng.permutation(columns)[:PROBES]
    squares = np.empty((len(probes), len(columns)), np.float32)
    for start in range(0, len(columns), BLOCK):
        part = columns[start : start + BLOCK]
        losses, shared = likeness.between(probes, part)
        comparable = (shared >= enough) & (owners[probes, None] != owners[part])
        squares[:, start : start + BLOCK] = np.where(comparable, abs(losses) / shared.clip(1), np.inf)
    known = squares[np.isfinite(squares)]
    if not known.size:
        return 0.0
    # Otherwise enough copies would make copying usual, and hide each other.
    breadth = np.quantile(known, 0.9, overwrite_input=True)
    squares[squares < COPY_RATIO**2 * breadth] = np.inf
    nearest = squares.min(1)
    return float(np.sqrt(np.median(nearest[np.isfinite(nearest)])))


def _ratios(questions: int, entrants: int) -> NDArray[np.float64]:
    """For each count of shared answers, the share of the usual distance within which a pair is flagged.

    With d independent answers, a stranger comes within r of the usual distance about rᵈ of the time. People's
    answers are far from independent, so two count as one.
    """
    shared = np.arange(questions + 1).clip(1)
    return np.minimum(MAX_RATIO, (FALSE_ALARMS / entrants) ** (2 / shared))


def _close_pairs(
    likeness: Likeness,
    columns: Columns,
    owners: Columns,
    enough: int,
    limits: NDArray[np.float64],
    rng: np.random.Generator,
) -> Iterator[tuple[int, int]]:
    """One partner a block for each entrant who has any: a thousand copies need not be a million pairs."""
    most_loss = ((limits**2 + SLACK) * np.arange(len(limits))).astype(np.float32)
    most_loss[:enough] = -np.inf
    for left, right in likeness.blocks(columns, rng):
        losses, shared = likeness.between(left, right)
        close = (losses <= most_loss.take(shared)) & (owners[left, None] != owners[right])
        for ours, theirs, pairs in (left, right, close), (right, left, close.T):
            found = pairs.any(1)
            yield from zip(ours[found].tolist(), theirs[pairs[found].argmax(1)].tolist(), strict=True)


class _Links:
    """Union-find over columns, keeping the evidence for each link."""

    def __init__(self) -> None:
        self.parents: dict[int, int] = {}
        self.evidence: list[tuple[int, int, int, float]] = []

    def root(self, column: int) -> int:
        while (parent := self.parents.get(column, column)) != column:
            self.parents[column] = self.parents.get(parent, parent)
            column = parent
        return column

    def join(self, one: int, other: int, shared: int, distance: float) -> None:
        self.parents[self.root(one)] = self.root(other)
        self.evidence.append((one, other, shared, distance))

    def groups(self, usual: float) -> Iterator[Group]:
        by_root = defaultdict(list)
        for link in self.evidence:
            by_root[self.root(link[0])].append(link)
        for links in by_root.values():
            ones, others, shared, distances = zip(*links, strict=True)
            yield Group(tuple(sorted({*ones, *others})), min(shared), max(distances), usual)
