"""docs/verifying.md, redone with the standard library and nothing from Brierpatch."""

import csv
import io
import json
import struct
import zipfile
from fractions import Fraction
from hashlib import sha256

U = 2 * 10**12


def be(number):
    return number.to_bytes(4, "big", signed=True)


def ticket(randomness, label, question, entrant):
    block = sha256(randomness + label + be(question) + be(entrant // 4)).digest()
    return int.from_bytes(block[8 * (entrant % 4) :][:8], "big")


def lg(x):
    r = x.bit_length() - 1
    m = x * 2**128 // 2**r
    for _ in range(64):
        m = m * m // 2**128
        r, m = (2 * r + 1, m // 2) if m >= 2**129 else (2 * r, m)
    return r


def finish(ticket, strength):
    return lg(65 * 2**64 - lg(2 * ticket + 1)) - strength


def race(randomness, label, question, strengths):
    return sorted(strengths, key=lambda e: (finish(ticket(randomness, label, question, e), strengths[e]), e))


def elf_strengths(losses, m=1):
    n, everyone = len(losses), sum(losses.values())
    weights = {e: (n - 1) * m * U + everyone - n * loss for e, loss in losses.items()}
    return {e: lg(w) if w > 0 else -200 * 2**64 for e, w in weights.items()}


def elf(randomness, losses):
    points = [race(randomness, b"point", q, elf_strengths(row))[0] for q, row in losses.items()]
    field = next(iter(losses.values()))
    return sorted(field, key=lambda e: (-points.count(e), -ticket(randomness, b"level", 0, e), e))


def single(randomness, totals, m):
    return race(randomness, b"place", 0, elf_strengths(totals, m))


def ftrl_strengths(totals, eta):
    return {e: -(total * Fraction(eta) * 26613026195688644983 // U) for e, total in totals.items()}


def ftrl(randomness, totals, eta):
    return race(randomness, b"place", 0, ftrl_strengths(totals, eta))


def quadratic(randomness, totals, eta):
    a, b = Fraction(eta).as_integer_ratio()
    ascending = sorted(totals.values())
    k = max(
        k for k in range(1, len(totals) + 1) if b * U + a * (sum(ascending[:k]) - k * ascending[k - 1]) > 0
    )
    weights = {e: b * U + a * (sum(ascending[:k]) - k * total) for e, total in totals.items()}
    drawn = race(randomness, b"place", 0, {e: lg(w) for e, w in weights.items() if w > 0})
    return drawn + sorted(
        totals.keys() - drawn, key=lambda e: (totals[e], -ticket(randomness, b"place", 0, e), e)
    )


def places(bundle, order):
    """A lottery's places by entrant, given the whole order drawn for the version that `drawn_from` names."""
    archive = zipfile.ZipFile(io.BytesIO(bundle))
    terms = json.loads(archive.read("manifest.json"))["seal"]["terms"]
    out = {*(x["entrant"] for x in terms["exclusions"]), *terms["barred"], *terms["passed_over"]}
    board = csv.DictReader(io.StringIO(archive.read("board.csv").decode()))
    ranks = {int(line["entrant"]): int(line["rank"]) for line in board}
    drawn = [e for e in order if e not in out]
    rest = {e: rank for e, rank in ranks.items() if rank and e not in out and e not in order}
    found = {e: place for place, e in enumerate(drawn, 1)}
    found |= {e: len(drawn) + 1 + sum(other < rank for other in rest.values()) for e, rank in rest.items()}
    return {e: place for e, place in found.items() if place <= max(3, len(terms["rules"]["prizes"]))}


def fields(*values):
    return b"".join(f"{len(str(value).encode())}:{value},".encode() for value in values)


def finals_parts(archive, s, lines):
    _, *rows = csv.reader(io.StringIO(archive.read("solution.csv").decode(), newline=""))
    targets = [cell for row in rows for cell in row[2:]]
    parts = {
        "ids of the rows": fields(*(row[0] for row in rows)),
        "usage of the rows": bytes(row[1] == "Private" for row in rows),
    }
    if s["metric"] == "brier":
        parts["kind of target"] = fields(s["kind"], s.get("lower", 0), s.get("upper", 1), *s["options"])
        parts["targets"] = b"".join(be(int(cell or -1)) for cell in targets)
    else:
        parts["metric"] = fields(s["metric"])
        parts["kind of target"] = fields(s["kind"], s["columns"], *s["options"])
        blank = bytes.fromhex("7ff8000000000000")
        parts["targets"] = b"".join(struct.pack(">d", float(cell) + 0) if cell else blank for cell in targets)
    stored, hashed = {"brier": "ii", "accuracy": "Hd", "f1": "Hd", "kappa": "Hd"}.get(s["metric"], "dd")
    by_class = s["kind"] == "choice" and s["metric"] in ("brier", "log_loss")
    cells = s["rows"] * (len(s["options"]) if by_class else s["columns"])
    finals = archive.open("finals.bin")
    for line in lines:
        if count := cells * int(line["finals"]):
            numbers = struct.unpack(f"<{count}{stored}", finals.read(count * struct.calcsize(stored)))
            numbers = [number + 0 for number in numbers]  # no negative zero
            parts[f"submission of entrant {line['entrant']}"] = struct.pack(f">{count}{hashed}", *numbers)
    return parts


def digest(bundle):
    archive = zipfile.ZipFile(io.BytesIO(bundle))
    seal = json.loads(archive.read("manifest.json"))["seal"]
    lines = list(csv.DictReader(io.StringIO(archive.read("forecasts.csv").decode())))
    salt, terms, rules = bytes.fromhex(seal["salt"]), seal["terms"], seal["terms"]["rules"]
    source = rules["source"] or {}
    chain = (
        [source["chain"][k] for k in ("hash", "public_key", "genesis", "period")] if "chain" in source else []
    )
    parts = {
        "tournament": fields(terms["slug"], terms["title"]),
        "mechanism": fields(rules["mechanism"]),
        "scope": fields(rules["scope"]),
        "prizes": fields(rules["currency"], *rules["prizes"]),
        "source of randomness": fields(*chain, source["round"]) if chain else fields(*source.values()),
        "barred bots": fields(*terms["barred"]),
        "list of entrants": b"".join(be(int(line["entrant"])) for line in lines),
        **{f"option {name}": fields(json.dumps(value)) for name, value in rules["options"].items()},
        **{f"exclusion of entrant {x['entrant']}": fields(x["category"]) for x in terms["exclusions"]},
        **{f"passing over of entrant {entrant}": b"" for entrant in terms["passed_over"]},
    }
    if "finals" in rules:
        parts["finals allowed"] = fields(rules["finals"])
    if "solution" in seal:
        parts |= finals_parts(archive, seal["solution"], lines)
    if s := terms.get("solution"):
        parts["kind of target"] = fields(s["kind"], s["lower"], s["upper"], *s["options"])
        parts["ids of the rows"], parts["usage of the rows"] = fields(*s["ids"]), bytes(s["private"])
        parts["targets"] = b"".join(map(be, s["targets"]))
        for entrant, *cells, _ in (map(int, line.values()) for line in lines):
            if cells[0] != -1:
                parts[f"submission of entrant {entrant}"] = b"".join(map(be, cells))
    for q in terms["questions"]:
        n, visibility = q["number"], "private" if q["private"] else "public"
        wording = (
            q["key"],
            q["title"],
            q["kind"],
            q["topic"],
            visibility,
            q["lower"],
            q["upper"],
            *q["options"],
        )
        columns = [name for name in lines[0] if name.split("@")[0].split(".")[0] == f"q{n}"]
        parts[f"wording of question {n}"] = fields(*wording)
        parts[f"cutoff of question {n}"] = fields(q["cutoff"]) if q["cutoff"] else b""
        parts[f"outcome of question {n}"] = fields(q["outcome"], *q["outcome_units"]) if q["outcome"] else b""
        parts[f"forecasts on question {n}"] = b"".join(be(int(x[name])) for name in columns for x in lines)
        if "axis" in q or "unit" in q:
            parts[f"axis of question {n}"] = fields(q.get("axis", "linear"), q.get("unit", ""))
        if "opens_at" in q or "closes_at" in q:
            parts[f"schedule of question {n}"] = fields(q.get("opens_at", ""), q.get("closes_at", ""))
        if q["kind"] == "distribution":
            listed = (line.split(",", 1) for line in archive.read("points.csv").decode().splitlines())
            if points := [rest for question, rest in listed if question == str(n)]:
                parts[f"points on question {n}"] = fields(*points)
    pairs = (fields(name, sha256(salt + fields(name) + parts[name]).hexdigest()) for name in sorted(parts))
    return sha256(salt + fields("brierpatch seal 1") + b"".join(pairs)).hexdigest()
