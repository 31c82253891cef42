import subprocess
import sys
from dataclasses import replace
from datetime import datetime
from decimal import Decimal

import numpy as np
import pytest

import scoring
from competitions.core import limits as site_limits
from scoring.grid import MISSED, SCALE
from scoring.kinds import Choice, Numeric
from scoring.results import (
    Bundle,
    Exclusion,
    Inputs,
    Invalid,
    NamedSource,
    Seal,
    decide,
    limits,
    publish,
    seal,
    verify,
)
from tests.scoring.oracle import log_loss

from . import by_the_book
from .examples import (
    ABSENT,
    BOT,
    DISQUALIFIED,
    ENTRANTS,
    QUESTIONS,
    ROUND,
    SALT,
    SIGNATURE,
    example,
    members,
    published,
    question,
    with_cell,
    with_terms,
)

EVERY_WAY = [
    ("standard", {}),
    ("womac", {"k": "auto"}),
    ("elf", {}),
    ("elf", {"lotteries": "single"}),
    ("ftrl", {"eta": 0.2}),
]
BINARY = tuple(question(number, "yes" if number % 3 else "no") for number in range(1, 7))


def winners(bundle):
    return [place.entrant for place in bundle.result.places]


@pytest.mark.parametrize(("mechanism", "options"), EVERY_WAY)
def test_a_result_survives_storage_and_verifies(mechanism, options):
    bundle = published(mechanism, options=options)
    again = publish(Seal.from_bytes(bundle.seal.to_bytes()), bundle.publication.value)
    assert again.to_bytes() == bundle.to_bytes()
    assert verify(Bundle.from_bytes(bundle.to_bytes())).mismatch is None
    assert [place.cents for place in bundle.result.places] == [50_000, 20_001, 0]
    assert not {DISQUALIFIED, BOT, ABSENT} & {*winners(bundle), *bundle.result.drawn}
    assert by_the_book.digest(bundle.to_bytes()) == bundle.seal.digest


def test_the_board_is_the_engine_s_without_the_excluded_or_annulled():
    inputs = example(questions=(*BINARY, question(7, None)), options={"min_coverage": 0})
    inputs = with_terms(inputs, barred=())
    kept = inputs.entrants != DISQUALIFIED
    forecasts = np.where(inputs.forecasts == MISSED, np.nan, inputs.forecasts / SCALE)[:6, kept]
    expected = scoring.score(forecasts, [1, 1, 0, 1, 1, 0], mechanism="womac")
    assert decide(inputs).board[1, kept].tolist() == expected.ranks.tolist()


@pytest.mark.parametrize(("mechanism", "options"), EVERY_WAY[2:])
def test_a_published_draw_can_be_redone_from_the_manual(mechanism, options):
    bundle = published(
        mechanism,
        options=options,
        questions=(question(2, None), *(replace(q, number=q.number + 2) for q in BINARY)),
    )
    inputs, randomness = bundle.seal.inputs, ROUND.randomness(SIGNATURE)
    field = [entrant for entrant in ENTRANTS if entrant not in (DISQUALIFIED, BOT, ABSENT)]
    losses = {
        q.number: {e: 2 * (inputs.forecasts_of(e)[q.number][0] - q.outcome_units[0]) ** 2 for e in field}
        for q in inputs.terms.questions[1:]
    }
    totals = {entrant: sum(row[entrant] for row in losses.values()) for entrant in field}
    if mechanism == "ftrl":
        expected = by_the_book.ftrl(randomness, totals, "0.2")
    else:
        expected = (
            by_the_book.single(randomness, totals, 6) if options else by_the_book.elf(randomness, losses)
        )
    assert list(bundle.result.drawn) == expected
    assert winners(bundle) == expected[:3]


@pytest.mark.parametrize(
    ("mechanism", "options"),
    [("standard", {}), ("elf", {}), ("ftrl", {}), ("ftrl", {"regulariser": "quadratic", "eta": 0.24})],
)
def test_a_result_under_the_log_rule_verifies_and_can_be_redone_from_the_manual(mechanism, options):
    bundle = published(mechanism, options={"rule": "log"} | options, questions=BINARY)
    assert verify(Bundle.from_bytes(bundle.to_bytes())).mismatch is None
    assert by_the_book.digest(bundle.to_bytes()) == bundle.seal.digest
    inputs, randomness = bundle.seal.inputs, ROUND.randomness(SIGNATURE)
    field = [entrant for entrant in ENTRANTS if entrant not in (DISQUALIFIED, BOT, ABSENT)]
    losses = {
        q.number: {e: log_loss(inputs.forecasts_of(e).get(q.number), q.outcome_units) for e in field}
        for q in BINARY
    }
    totals = {entrant: sum(row[entrant] for row in losses.values()) for entrant in field}
    expected = {
        "standard": sorted(field, key=totals.get),
        "elf": by_the_book.elf(randomness, losses),
        "ftrl": by_the_book.quadratic(randomness, totals, "0.24")
        if options
        else by_the_book.ftrl(randomness, totals, "0.025"),
    }[mechanism]
    assert winners(bundle) == expected[:3]
    assert list(bundle.result.drawn) == ([] if mechanism == "standard" else expected)


@pytest.mark.parametrize("option", [{"rule": "log"}, {"regulariser": "quadratic"}])
def test_a_seal_omits_the_default_rule_and_regulariser_and_no_correction_changes_them(option):
    usual, other = (published("ftrl", questions=BINARY, options=each) for each in ({}, option))
    assert usual.seal.inputs.terms.rules.options.keys() == {"missed", "min_coverage", "eta"}
    for before, after in ((usual, other), (other, usual)):
        with pytest.raises(Invalid, match="cannot change the mechanism"):
            publish(after.seal, corrects=before, reason="Better rules")


def test_numbers_may_come_straight_from_an_array():
    inputs = example("ftrl")
    inputs = with_terms(inputs, barred=tuple(inputs.entrants[:2]), passed_over=tuple(inputs.entrants[:3]))
    bundle = publish(seal(inputs, SALT, first=False), corrects=published("ftrl"), reason="Bots")
    bundle = Bundle.from_bytes(bundle.to_bytes())
    assert bundle.seal.inputs.terms.barred == (1, 2)
    assert bundle.result.passed_over == (1, 2, 3)


def test_a_private_scope_leaves_out_public_questions():
    assert published(scope="private").board[2].max() == 2
    assert published(scope="all").board[2].max() == 5


def test_entrants_who_tie_share_the_prizes():
    inputs = example("standard", questions=BINARY)
    inputs.forecasts[:, [3, 4]] = [q.outcome_units for q in BINARY]
    places = decide(inputs).result.places
    assert [(p.place, p.entrant, p.cents) for p in places[:2]] == [(1, 5, 35_001), (1, 8, 35_000)]
    assert (places[2].place, places[2].cents) == (3, 0)


def test_standard_decides_where_womac_has_too_little():
    bundle = published(questions=QUESTIONS[:1])
    assert bundle.result == published("standard", questions=QUESTIONS[:1]).result
    assert any("the standard rule decided" in line for line in verify(bundle).findings)


@pytest.mark.parametrize("mechanism", ["womac", "elf", "ftrl"])
@pytest.mark.parametrize("size", [0, 1])
def test_a_field_of_one_or_none_can_be_published(mechanism, size):
    inputs = example(mechanism)
    inputs = Inputs(inputs.terms, inputs.entrants[:size], inputs.forecasts[:, :size])
    bundle = publish(seal(inputs, SALT), SIGNATURE if inputs.terms.rules.source else None)
    assert winners(bundle) == ENTRANTS[:size]
    assert verify(Bundle.from_bytes(bundle.to_bytes())).ok


@pytest.mark.parametrize("mechanism", ["womac", "elf"])
def test_nobody_wins_when_every_question_is_annulled(mechanism):
    assert winners(published(mechanism, questions=(question(1, None),))) == []


def test_the_draw_does_not_depend_on_the_digest():
    first, other = (
        published("elf"),
        publish(seal(with_terms(example("elf"), title="Renamed"), bytes(32)), SIGNATURE),
    )
    assert first.seal.digest != other.seal.digest
    assert first.result == other.result


@pytest.mark.parametrize("mechanism", ["elf", "ftrl"])
def test_a_disqualification_after_the_draw_passes_the_prize_down(mechanism):
    first = published(mechanism)
    drawn = first.result.drawn
    resealed = seal(with_terms(first.seal.inputs, passed_over=drawn[:1]), SALT, first=False)
    second = publish(resealed, corrects=first, reason="Two accounts")
    assert second.result.drawn == drawn
    assert winners(second) == list(drawn[1:4])
    assert second.result.places[0].cents == 50_000
    assert first.seal.digest != second.seal.digest == by_the_book.digest(second.to_bytes())
    assert verify(Bundle.from_bytes(second.to_bytes())).ok


def test_a_correction_reuses_the_randomness_and_lists_earlier_winners():
    first = published("elf")
    resealed = seal(example("elf", questions=(question(1, "no"), *QUESTIONS[1:])), bytes(32))
    second = publish(resealed, corrects=first, reason="Question 1 was misread")
    third = Bundle.from_bytes(
        publish(resealed, corrects=second, drawn=first, reason="Again").to_bytes()
    ).publication
    assert (third.version, third.randomness) == (3, first.publication.randomness)
    assert [(e.digest, e.places) for e in third.earlier] == [
        (b.seal.digest, b.result.places) for b in (first, second)
    ]


def test_nobody_can_roll_again():
    dice = seal(example("ftrl", source=NamedSource("Five dice")), SALT)
    first = publish(dice, "3 1 4 1 5")
    with pytest.raises(Invalid, match="reuse the first version's randomness"):
        publish(dice, "6 6 6 6 6", corrects=first, reason="Cocked die")
    with pytest.raises(Invalid, match="keep the first seal's source"):
        publish(seal(example("ftrl"), SALT), SIGNATURE, corrects=first, reason="Use drand")
    for other in (
        example("elf", source=NamedSource("Five dice")),
        example("ftrl", source=NamedSource("Five dice"), options={"eta": 0.2}),
    ):
        with pytest.raises(Invalid, match="cannot change the mechanism"):
            publish(seal(other, SALT), corrects=first, reason="Better rules")


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: seal(example(), b"short"), "salt"),
        (lambda: seal(example("elf", source=None), SALT), "needs a source"),
        (lambda: seal(example(source=ROUND), SALT), "Only a lottery"),
        (lambda: seal(example("best"), SALT), "rules cannot be applied"),
        (lambda: seal(example(options={"k": 7}), SALT), "rules cannot be applied"),
        (lambda: seal(example(options={"learner": "logit"}), SALT), "cannot score choice"),
        (lambda: seal(example("standard", options={"rule": "log"}), SALT), "cannot score numeric"),
        (lambda: seal(example(prizes=(1.5,)), SALT), r"prizes\[0\] is not a whole number"),
        (
            lambda: seal(
                example(questions=(question(1, "no", cutoff=datetime.fromisoformat("2030-01-01")),)), SALT
            ),
            "zone",
        ),
        (lambda: seal(with_terms(example(), exclusions=(Exclusion(1, "He cheated"),)), SALT), "category"),
        (lambda: example(prizes=(-1,)), "negative"),
        (lambda: example(questions=QUESTIONS[::-1]), "questions must rise"),
        (lambda: replace(example(), entrants=np.ones(12, np.int64)), "entrants must rise"),
        (lambda: replace(example(), forecasts=example().forecasts[1:]), "a row a question"),
        (lambda: replace(QUESTIONS[0], outcome="no"), "do not agree"),
        (lambda: replace(QUESTIONS[0], upper=Decimal(2)), "range of question 1"),
        (lambda: publish(seal(example("elf"), SALT)), "signature"),
        (lambda: publish(seal(example(), SALT), SIGNATURE), "Only a lottery"),
        (lambda: seal(with_terms(example(), passed_over=(1,)), SALT, first=False), "Only a draw"),
        (lambda: with_terms(example(), passed_over=(2, 1)), "passed over must rise"),
        (lambda: example(options={"checkpoints": 101}), "1 to 100 checkpoints"),
        (lambda: publish(seal(example(), SALT), corrects=published()), "reason"),
        (
            lambda: Seal.from_bytes(with_cell(seal(example(), SALT).to_bytes(), "forecasts.csv", 3, "q1", 5)),
            "entrant 3",
        ),
    ],
)
def test_misuse_is_refused(misuse, message):
    with pytest.raises(Invalid, match=message):
        misuse()


@pytest.mark.parametrize("outcome", ["-11", "-10", "0.00002525", "12.5", "40.5", "1e400", "1e-400"])
def test_outcome_units_agree_with_the_site_s(outcome):
    shape = Numeric((), Decimal("-1E+1"), Decimal("40.50"))
    sealed = seal(example("standard", questions=(question(1, shape.read_outcome(outcome), shape),)), SALT)
    assert Seal.from_bytes(sealed.to_bytes()).inputs.terms == sealed.inputs.terms


def test_a_bundle_holds_as_many_entrants_questions_and_options_as_a_site():
    for name in "ENTRANTS", "QUESTIONS", "OPTIONS":
        assert getattr(limits, name) >= getattr(site_limits, name)


def test_a_manifest_has_room_for_the_longest_questions_and_every_exclusion():
    def manifest_bytes(**terms):
        return len(members(seal(with_terms(example(), **terms), SALT).to_bytes())["manifest.json"])

    wide = "\N{GRINNING FACE}"
    options = tuple(chr(0x1F600 + n) * site_limits.OPTION_LENGTH for n in range(site_limits.OPTIONS))
    longest = replace(
        question(limits.NUMBER, options[0], Choice(options)),
        key=wide * site_limits.KEY_LENGTH,
        title=wide * site_limits.TITLE_LENGTH,
        topic=wide * site_limits.TOPIC_LENGTH,
    )
    empty = manifest_bytes(exclusions=())
    an_exclusion = manifest_bytes(exclusions=(Exclusion(site_limits.ENTRANTS, "disqualified"),)) - empty
    longer = seal(example(questions=(*QUESTIONS, longest)), SALT)
    a_question = len(members(longer.to_bytes())["manifest.json"]) - empty
    assert a_question * site_limits.QUESTIONS + an_exclusion * site_limits.ENTRANTS < limits.JSON_BYTES


def test_importing_loads_neither_torch_nor_django():
    code = "import sys, scoring.results, scoring.analysis; print({'torch', 'django'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
