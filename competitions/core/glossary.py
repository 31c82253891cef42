"""The site's own words. Each page explains those that it uses."""

import re
from functools import cache

from scoring import registry

# Each is (the word, a pattern for its forms in lower case, what it means).
WORDS = [
    ("Annulled", "annul", "The hosts have withdrawn the question, so it counts for nobody."),
    (
        "Beacon",
        "beacon|drand",
        "A public service that gives out random numbers which nobody can know beforehand.",
    ),
    ("Bundle", "bundle", "One file from which anyone can work out the result again."),
    ("Calibration", "calibrat", "Whether the things that you give 70% happen about 70% of the time."),
    (
        "Checkpoint",
        "checkpoint",
        "One of several moments at which your latest forecast on a question is scored.",
    ),
    ("Coverage", "coverage", "The share of the questions that someone has answered."),
    ("Crowd", "crowd", "All the entrants' forecasts, pooled with more weight for those who have done best."),
    (
        "Cutoff",
        "cutoff",
        "When forecasts on a question stop counting: its close, or sooner if its outcome is known.",
    ),
    ("Digest", "digest", "A fingerprint of the sealed forecasts. It would change if any of them did."),
    ("Guest", "guest", "An entrant who gets a score but no rank, usually for answering too few questions."),
    (
        "Loss",
        "loss(?:es)?\\b",
        "How far a forecast was out, usually squared. 0 is perfect, and 1 is as wrong as can be.",
    ),
    ("Mechanism", "mechanism", "The rule that turns everyone's forecasts into scores and a winner."),
    ("Median", "median", "The middle forecast: half are above it, and half below."),
    ("Observer", "observer", "Someone who watches the crowd's forecasts, and cannot enter."),
    ("Panel", "panel", "The entrants who did best on the other questions."),
    (
        "Private",
        "private (?:board|question|row|one)",
        "Its outcomes stay hidden until the hosts publish the result. "
        "The private board includes them, and decides who wins.",
    ),
    (
        "Public board",
        "public (?:board|rank|score)",
        "The ranking so far, from the outcomes that everyone has seen.",
    ),
    (
        "Rank interval",
        "rank interval",
        "The range of ranks that an entrant would probably get with other questions or rows.",
    ),
    (
        "Receipt",
        "receipt",
        "A file of your own forecasts, with which you can check that the result used them.",
    ),
    (
        "Reference",
        "(?<![a-z])(?<!api )references?\\b",
        "A panel's average forecast, which stands in for the true chance.",
    ),
    ("Resample", "resample", "A replay of the ranking on a random choice of the same questions or rows."),
    ("Resolved", "resolve[ds]?\\b", "The hosts have entered what happened."),
    ("Seal", "seal", "The hosts have frozen the forecasts, outcomes and rules, ahead of the result."),
    ("Slice", "slice", "The board for one topic or one group of entrants. It decides no prize."),
    ("Series", r"\b(?:the|a) series\b", "Several tournaments with one table, which adds up their results."),
    ("Test set", "test set", "A file of rows to predict, whose true values only the hosts know."),
    ("Unlisted", "unlisted", "It is not on the front page, so only people with its link find it."),
]
UNASKED = r'<details id="lotteries" class="card">.*?</details>'  # folded away until a host wants one
TAG = re.compile(rf"<(?:code|pre|textarea)\b.*?</(?:code|pre|textarea)>|{UNASKED}|<[^>]*>", re.DOTALL)


def words_in(html: str) -> list[tuple[str, str, str]]:
    """The glossary's entries that a page uses, each as (word, meaning, the mechanism's name if it is one)."""
    text = " ".join(TAG.sub(" ", html).split())
    lowered = text.lower()
    named = [
        each for each in registry.mechanisms().values() if re.search(rf"\b{re.escape(each.title)}\b", text)
    ]
    found = [(each.title, each.meaning or each.summary, each.name) for each in named]
    return found + [(word, meaning, "") for word, pattern, meaning in _patterns() if pattern.search(lowered)]


@cache
def _patterns() -> list[tuple[str, re.Pattern[str], str]]:
    return [(word, re.compile(pattern), meaning) for word, pattern, meaning in WORDS]
