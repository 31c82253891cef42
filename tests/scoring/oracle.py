"""Every mechanism in plain loops, straight from its definition, sharing no code with the kernels."""

import math
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cache

import numpy as np

SCALE = 10**6
MARKS = 200
LOSS_SCALE = 2 * SCALE**2


def half_up(number):
    return math.floor(number + Fraction(1, 2))


def loss(forecast, target):
    width = len(target)
    if width == MARKS:
        curve = forecast or [(2 * mark + 1) * SCALE // (2 * MARKS) for mark in range(MARKS)]
        return half_up(Fraction(2 * sum((a - b) ** 2 for a, b in zip(curve, target, strict=True)), MARKS))
    forecast = forecast or [half_up(Fraction(SCALE, max(width, 2)))] * width
    return (2 if width == 1 else 1) * sum((a - b) ** 2 for a, b in zip(forecast, target, strict=True))


def chance_given(units, outcome):
    if len(outcome) == MARKS:
        first, curve = [*outcome, SCALE].index(SCALE), [0, *units, SCALE]
        return max((curve[first + 1] - curve[first]) / SCALE, 0.00005)
    return max((units[outcome.index(SCALE)] if SCALE in outcome else SCALE - units[0]) / SCALE, 0.001)


@cache
def log_steps(number):
    """docs/verifying.md's A: each prime factor's logarithm is rounded on its own."""
    for factor in range(2, math.isqrt(number) + 1):
        if number % factor == 0:
            return log_steps(factor) + log_steps(number // factor)
    return round(10**10 * Decimal(number).ln() / Decimal(1000).ln())


def log_loss(forecast, outcome):
    forecast = forecast or [half_up(Fraction(SCALE, max(len(outcome), 2)))] * len(outcome)
    return 200 * (log_steps(SCALE) - log_steps(round(SCALE * chance_given(forecast, outcome))))


def log_odds(units):
    chance = min(max(units / SCALE, 0.001), 0.999)
    return math.log(chance / (1 - chance))


def sigmoid(score):
    return 1 / (1 + np.exp(-score))


def ridge(features, outcomes):
    size = features.shape[1]
    return np.linalg.solve(features.T @ features + size * np.eye(size), features.T @ (outcomes - 0.5) + 1)


def logistic(features, outcomes):
    size = features.shape[1]
    weights = np.zeros(size)
    for _ in range(100):
        chances = sigmoid(features @ weights)
        gradient = features.T @ (chances - outcomes) + size * weights - 1
        if abs(gradient).max() < 1e-13 * max(10, len(outcomes)):
            return weights
        hessian = features.T * (chances * (1 - chances)) @ features + size * np.eye(size)
        step = np.linalg.solve(hessian, gradient)
        weights -= step / max(1, abs(features @ step).max(initial=0))
    raise AssertionError("the oracle's regression did not converge")


class Oracle:
    def __init__(self, sheet, **options):
        defaults = {"missed": "neutral", "min_coverage": 0, "k": 0.05, "min_panel": 10, "learner": "mean"}
        self.options = defaults | {"by_topic": False, "eta": 0.025, "lotteries": "each"} | options
        self.sheet, self.forecasts, self.outcomes = sheet, [], []
        top = 0
        for question in sheet.questions:
            columns = sheet.forecasts[top : top + question.width].T.tolist()
            self.forecasts.append([None if units[0] < 0 else tuple(units) for units in columns])
            self.outcomes.append(tuple(sheet.outcomes[top : top + question.width].tolist()))
            top += question.width
        self.questions, self.columns = range(len(sheet.questions)), range(sheet.forecasts.shape[1])
        self.answered = [sum(row[j] is not None for row in self.forecasts) for j in self.columns]
        self.entrants = [j for j in self.columns if self.answered[j]]
        needed = Fraction(str(self.options["min_coverage"])) * len(self.questions)
        barred = [False] * len(self.columns) if sheet.barred is None else sheet.barred
        self.field = [j for j in self.entrants if self.answered[j] >= needed and not barred[j]]
        self.records = [
            {j: sum(loss(self.forecasts[q][j], self.outcomes[q]) for q in self.others(i)) for j in self.field}
            for i in self.questions
        ]

    def column(self, j):
        return [row[j] for row in self.forecasts]

    def answerers(self, i):
        return [j for j in self.field if self.forecasts[i][j] is not None]

    def others(self, i):
        topics = [question.topic if self.options["by_topic"] else "" for question in self.sheet.questions]
        return [q for q in self.questions if q != i and topics[q] == topics[i]]

    def panel(self, i, j, k):
        if len(self.answerers(i)) < 2:
            return []
        peers, records = [peer for peer in self.answerers(i) if peer != j], self.records[i]
        floor = min(self.options["min_panel"], math.ceil(len(peers) / 2))
        seats = max(math.ceil(Fraction(str(k)) * len(peers)), floor)
        return [peer for peer in peers if sum(records[other] < records[peer] for other in peers) < seats]

    def reference(self, i, j, k, learner):
        panel = self.panel(i, j, k)
        if not panel:
            return self.outcomes[i]
        if learner == "mean":
            rows = zip(*(self.forecasts[i][peer] for peer in panel), strict=True)
            return tuple(half_up(Fraction(sum(row), len(panel))) for row in rows)
        feature = (lambda units: units / SCALE - 0.5) if learner == "linear" else log_odds
        features = np.array(
            [[feature((row[peer] or [SCALE // 2])[0]) for peer in panel] for row in self.forecasts]
        )
        others = self.others(i)
        training = features[others], np.array([self.outcomes[q][0] / SCALE for q in others])
        if learner == "linear":
            share = min(max(0.5 + features[i] @ ridge(*training), 0), 1)
        else:
            share = sigmoid(features[i].mean() if learner == "logit" else features[i] @ logistic(*training))
        return (math.floor(share * SCALE + (0.5 if learner == "logit" else 0.5001)),)

    def k(self):
        if self.options["k"] != "auto":
            return self.options["k"]
        learner = "logit" if self.options["learner"] in ("logit", "logistic") else "mean"
        cells = [(i, j) for i in self.questions for j in self.field]
        return min(
            (percent / 100 for percent in range(1, 101)),
            key=lambda k: sum(loss(self.reference(i, j, k, learner), self.outcomes[i]) for i, j in cells),
        )

    def references(self):
        k = self.k()
        return [
            [self.reference(i, j, k, self.options["learner"]) for j in self.columns] for i in self.questions
        ]

    def losses(self, references=None):
        """(questions, entrants), as charged, against the references or else the outcomes."""
        rows, measure = [], log_loss if self.options.get("rule") == "log" else loss
        for i in self.questions:
            row = [
                measure(self.forecasts[i][j], references[i][j] if references else self.outcomes[i])
                for j in self.columns
            ]
            if self.options["missed"] == "field" and (answerers := self.answerers(i)):
                mean = half_up(Fraction(sum(row[j] for j in answerers), len(answerers)))
                row = [mean if self.forecasts[i][j] is None else row[j] for j in self.columns]
            rows.append(row)
        return rows

    def scores(self, mechanism):
        """By column, for those that get a score."""
        return getattr(self, mechanism)()

    def mean_losses(self, losses):
        return {j: Fraction(sum(row[j] for row in losses), len(losses) * LOSS_SCALE) for j in self.entrants}

    def standard(self):
        return self.mean_losses(self.losses())

    def womac(self):
        return self.mean_losses(self.losses(self.references()))

    def outcome_weight(self):
        if (given := self.options.get("outcome_weight", "auto")) != "auto":
            return Fraction(str(given))
        b, d = (
            np.array([[Fraction(row[j] * SCALE // LOSS_SCALE) for j in self.field] for row in losses])
            for losses in (self.losses(), self.losses(self.references()))
        )
        b, d = (each - each.sum(1, keepdims=True) / len(self.field) for each in (b, d))
        n, guarded = len(self.field), self.options.get("least_weight", "auto") == "auto"
        least = min(Fraction(math.floor(20 * (Fraction(1, 4) + Fraction(3, n + 1))), 20), 1)
        least = least if guarded else Fraction(str(self.options["least_weight"]))
        best, highest = least, 0
        for v in (Fraction(step, 20) for step in range(int(20 * least), 21)):
            mixed = v * b + (1 - v) * d
            x = mixed.sum(0) - mixed
            if (along := (x * b).sum()) > 0 and along**2 / (x * x).sum() > highest:
                best, highest = v, along**2 / (x * x).sum()
        w = Fraction(half_up(100 * (least + (best - least) * b.size / (b.size + 1000))), 100)
        return self.guarded(w) if guarded else w

    def guarded(self, w):
        standard, womac, losses = self.standard(), self.womac(), self.losses()

        def leaders(v):
            mixed = {j: v * standard[j] + (1 - v) * womac[j] for j in self.field}
            return [j for j in self.field if mixed[j] == min(mixed.values())]

        def clearly_beaten(one, other):
            g = [row[one] * SCALE // LOSS_SCALE - row[other] * SCALE // LOSS_SCALE for row in losses]
            m, c = len(g), Fraction(3, 2) * math.ceil(math.log2(len(self.field)))
            return sum(g) > 0 and sum(g) ** 2 * (m - 1) > c * (m * sum(x * x for x in g) - sum(g) ** 2)

        while w < 1 and any(clearly_beaten(one, other) for one in leaders(w) for other in leaders(1)):
            w = min(w + Fraction(1, 20), 1)
        return w

    def blend(self):
        w, standard, womac = self.outcome_weight(), self.standard(), self.womac()
        return {j: w * standard[j] + (1 - w) * womac[j] for j in self.entrants}

    def elf(self):
        n, points = len(self.field), dict.fromkeys(self.field, Fraction(0))
        for row in self.losses():
            quality = {j: 1 - Fraction(row[j], LOSS_SCALE) for j in self.field}
            for j in self.field:
                rest = sum(quality[other] for other in self.field if other != j)
                points[j] += (1 + quality[j] - rest / (n - 1)) / n if n > 1 else 1
        draws = len(self.losses()) if self.options["lotteries"] == "single" else 1
        return {j: points[j] / draws for j in self.field}

    def ftrl(self):
        losses, eta = self.losses(), self.options["eta"]
        if self.options.get("regulariser") == "quadratic":
            return self.quadratic(losses, Fraction(str(eta)))
        weights = {
            j: math.exp(eta * (len(losses) - sum(row[j] for row in losses) / LOSS_SCALE)) for j in self.field
        }
        return {j: weight / sum(weights.values()) for j, weight in weights.items()}

    def quadratic(self, losses, eta):
        """Find τ for everyone, drop whoever falls below it, and go on until nobody does."""
        stakes = {j: eta * sum(1 - Fraction(row[j], LOSS_SCALE) for row in losses) for j in self.field}
        kept = list(stakes.values())
        while min(kept) < (tau := (sum(kept) - 1) / len(kept)):
            kept = [stake for stake in kept if stake >= tau]
        return {j: max(stake - tau, 0) for j, stake in stakes.items()}

    def peer_log(self):
        points = dict.fromkeys(self.field, 0.0)
        for i, outcome in enumerate(self.outcomes):
            answerers = self.answerers(i)
            if self.sheet.questions[i].kind == "numeric" or len(answerers) < 2:
                continue
            logs = {}
            for j in answerers:
                units = self.forecasts[i][j]
                logs[j] = math.log(chance_given(units, outcome))
            for j in answerers:
                points[j] += logs[j] - sum(logs[other] for other in answerers if other != j) / (len(logs) - 1)
        return {j: total / len(self.questions) for j, total in points.items()}


class SeasonOracle(Oracle):
    """Checkpoints, for the mechanisms that score against outcomes. Its `questions` are the live ones."""

    def __init__(self, sheet, **options):
        turns = tuple(replace(question, live=1) for question in sheet.questions for _ in range(question.live))
        super().__init__(replace(sheet, questions=turns), **options)
        asked = [index for index, question in enumerate(sheet.questions) for _ in range(question.live)]
        self.turns = [[i for i in self.questions if asked[i] == q] for q in range(len(sheet.questions))]
        needed = Fraction(str(self.options["min_coverage"])) * len(set(asked))
        self.field = [
            j
            for j in self.entrants
            if len({asked[i] for i in self.questions if self.forecasts[i][j]}) >= needed
            and (sheet.barred is None or not sheet.barred[j])
        ]

    def answerers(self, i):
        found = super().answerers(i)
        return found if len(found) >= min(5, math.ceil(len(self.field) / 2)) else []

    def losses(self):
        rows = super().losses()
        return [
            [Fraction(sum(rows[i][j] for i in turns), self.sheet.checkpoints) for j in self.columns]
            for turns in self.turns
        ]
