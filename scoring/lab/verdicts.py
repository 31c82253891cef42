"""What an experiment comes to, in one sentence: which mechanism to choose, or that it cannot tell."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from .. import registry
from ..grid import Floats
from .selection import Pick, Selection
from .splits import FEWEST_TO_CORRELATE
from .statistics import Estimate, known

CLEAR = 2  # standard errors
FEWEST_QUESTIONS = 10
FEWEST_SAMPLES = 20  # splits or trials
CLOSE_CORRELATION = 0.02
CLOSE_CHANCE = 0.05

Lead = Callable[[str, str], Estimate]  # of one contender over another


@dataclass(frozen=True)
class Verdict:
    choice: str | None  # a mechanism's label; None where the data cannot tell them apart
    sentence: str


def of_splits(spearman: Mapping[str, Floats], train: int, test: int) -> Verdict:
    """From each contender's correlation on every split, by its label."""
    if len(spearman) < 2:
        return _cannot_tell("a lottery ranks entrants just as Standard does, and nothing else was compared")
    if train + test < FEWEST_QUESTIONS:
        return _cannot_tell(f"that takes {FEWEST_QUESTIONS} resolved questions, and these use {train + test}")
    means = {
        label: known(each).mean() for label, each in spearman.items() if len(known(each)) >= FEWEST_SAMPLES
    }
    if len(means) < 2:
        return _cannot_tell(
            f"that takes {FEWEST_SAMPLES} splits with {FEWEST_TO_CORRELATE} entrants to compare"
        )

    def lead(one: str, other: str) -> Estimate:
        gaps = known(spearman[one] - spearman[other])
        if len(gaps) < FEWEST_SAMPLES:
            return Estimate(0, math.inf)
        # Splits share their questions, so more of them cannot remove the error of having only these.
        return Estimate(gaps.mean(), gaps.std(ddof=1) * math.sqrt(1 / len(gaps) + min(test / train, 1)))

    choice, beaten = _choose(means, lead)
    if not beaten or means[choice] <= 0:
        return _cannot_tell("their differences are within what another choice of questions would make")
    against = _listed([f"{means[each]:z.2f} for {each}" for each in beaten])
    return Verdict(
        choice,
        f"Choose {choice}: its ranking foretold accuracy on other questions clearly better, with a rank "
        f"correlation of {means[choice]:.2f} against {against}{_despite(means, choice)}.",
    )


def of_selection(selection: Selection) -> Verdict:
    """Lotteries are chosen for honesty, which these tournaments of honest entrants cannot show."""
    ranking = [pick for pick in selection.picks if _ranks(pick)]
    picks = {pick.title: pick.nearly_best for pick in ranking}
    if selection.trials < FEWEST_SAMPLES:
        return _cannot_tell(f"that takes {FEWEST_SAMPLES} trials")
    if len(picks) < 2:
        return _cannot_tell("fewer than two of them pick a winner by rank")

    def lead(one: str, other: str) -> Estimate:
        return Estimate(
            picks[one].value - picks[other].value, math.hypot(picks[one].error, picks[other].error)
        )

    chances = {title: chance.value for title, chance in picks.items()}
    usual = registry.get(registry.RECOMMENDED).title
    # Simulated entrants never copy or pool, and their outcomes always hold luck, which flatters these.
    flattered = [
        pick.title for pick in ranking if registry.get(pick.mechanism).copying_pays and pick.title != usual
    ]
    choice = max(chances, key=lambda title: (title not in flattered, chances[title]))
    if usual in chances and usual not in _beaten_by(choice, chances, lead, CLOSE_CHANCE):
        choice = usual
    beaten = _beaten_by(choice, chances, lead, CLOSE_CHANCE)
    ahead = [each for each in flattered if choice in _beaten_by(each, chances, lead, CLOSE_CHANCE)]
    if not beaten and not ahead:
        return _cannot_tell(
            "at this size, those that rank entrants find a nearly best one about equally often"
        )
    against = _listed([f"{chances[each]:.0%} for {each}" for each in beaten])
    figures = f"{chances[choice]:.0%} of these simulated tournaments" + f", against {against}" * bool(beaten)
    if not ahead:
        return Verdict(
            choice,
            f"Choose {choice}: it picks a nearly best entrant in {figures}{_despite(chances, choice)}.",
        )
    higher = _listed([f"{each} reaches {chances[each]:.0%}" for each in ahead])
    proviso = f"{higher} here, but that takes entrants who work alone and outcomes that are mostly luck"
    if usual not in chances:
        return Verdict(None, f"Compare {usual} too: {proviso}, and {choice} reaches {chances[choice]:.0%}.")
    return Verdict(choice, f"Choose {choice}: it picks a nearly best entrant in {figures}; {proviso}.")


def _choose(means: Mapping[str, float], lead: Lead) -> tuple[str, list[str]]:
    """The best, or the recommended one if it does about as well, with those that it clearly beats."""
    beaten_by = partial(_beaten_by, means=means, lead=lead, close=CLOSE_CORRELATION)
    best, usual = max(means, key=means.__getitem__), registry.get(registry.RECOMMENDED).title
    if usual in means and usual not in beaten_by(best) and beaten_by(usual):
        best = usual
    return best, beaten_by(best)


def _beaten_by(one: str, means: Mapping[str, float], lead: Lead, close: float) -> list[str]:
    gaps = {other: lead(one, other) for other in means if other != one}
    return [other for other, gap in gaps.items() if gap.value > max(CLEAR * gap.error, close)]


def _despite(means: Mapping[str, float], choice: str) -> str:
    ahead = [label for label, mean in means.items() if mean > means[choice]]
    return f", and it does about as well as {_listed(ahead)}" if ahead else ""


def _ranks(pick: Pick) -> bool:
    mechanism = registry.mechanisms().get(pick.mechanism)
    return mechanism is not None and not mechanism.lottery


def _cannot_tell(why: str) -> Verdict:
    return Verdict(None, f"The data cannot tell the mechanisms apart: {why}.")


def _listed(texts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))
