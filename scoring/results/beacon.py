"""Where a draw's randomness comes from: a drand round, checked offline, or another public source."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from py_arkworks_bls12381 import GT, G1Point, G2Point

from ..errors import Invalid, require

TAG = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"
LEAD_TIME = timedelta(minutes=10)  # entrants get this long to save a receipt before anyone can know the draw
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
LAST_SECOND = 200_000_000_000  # well inside what a datetime holds


@dataclass(frozen=True)
class Chain:
    hash: str  # hex: names the chain in a drand server's addresses
    public_key: str  # hex: a compressed G2 point
    genesis: int  # Unix time of round 1
    period: int  # seconds

    def time_of(self, round: int) -> datetime:
        return EPOCH + timedelta(seconds=self.genesis + self.period * (round - 1))

    def round_from(self, moment: datetime) -> int:
        """The first round to appear at or after a moment."""
        return max(1, 1 - (self.time_of(1) - moment) // timedelta(seconds=self.period))


QUICKNET = Chain(
    hash="52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971",
    public_key=(
        "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d106451"
        "0d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a"
    ),
    genesis=1692803367,
    period=3,
)


def message_point(round: int) -> G1Point:
    return G1Point.hash_to_curve(sha256(round.to_bytes(8, "big")).digest(), TAG)


@dataclass(frozen=True)
class Beacon:
    """One round of a drand chain. Its value is the round's signature, in hex."""

    chain: Chain
    round: int

    def __post_init__(self) -> None:
        chain = self.chain
        require(
            min(self.round, chain.period, chain.genesis) > 0
            and chain.genesis + chain.period * self.round < LAST_SECOND,
            "The beacon's round has no date.",
        )

    @classmethod
    def after(cls, now: datetime, chain: Chain = QUICKNET) -> "Beacon":
        """The round for a seal made now: the first that is at least ten minutes ahead."""
        return cls(chain, chain.round_from(now + LEAD_TIME))

    @property
    def time(self) -> datetime:
        return self.chain.time_of(self.round)

    def randomness(self, value: str) -> bytes:
        """SHA-256 of the signature. Raises `Invalid` unless it is this round's."""
        try:
            signature = G1Point.from_compressed_bytes(bytes.fromhex(value))
        except ValueError:
            raise Invalid(
                "The signature is not a drand signature (96 hex digits of a curve point)."
            ) from None
        key = self._key()
        require(
            GT.pairing_check([signature, -message_point(self.round)], [G2Point(), key]),
            f"The signature is not the beacon's for round {self.round}.",
        )
        # Hashing the point's one encoding leaves no second spelling that would give a second draw.
        return sha256(signature.to_compressed_bytes()).digest()

    def _key(self) -> G2Point:
        try:
            key = G2Point.from_compressed_bytes(bytes.fromhex(self.chain.public_key))
        except ValueError:
            key = G2Point.identity()
        require(key != G2Point.identity(), "The beacon's key is not a drand public key.")
        return key


@dataclass(frozen=True)
class NamedSource:
    """A public source such as dice. The host types in its value, so the draw rests on the host's word."""

    name: str

    def __post_init__(self) -> None:
        require(self.name.strip(), "Name the source of randomness.")

    def randomness(self, value: str) -> bytes:
        """SHA-256 of the value. Spacing is evened out, since a stray space would be a second draw."""
        words = value.split()
        require(words, "Give the value that the source of randomness showed.")
        return sha256(" ".join(words).encode()).digest()


Source = Beacon | NamedSource
