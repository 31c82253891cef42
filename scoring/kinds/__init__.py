"""The kinds of question, one class each. Everything that depends on a question's kind asks its class."""

from .binary import Binary
from .choice import Choice
from .distribution import Distribution
from .numeric import Numeric
from .shape import Shape

KINDS: dict[str, type[Shape]] = {each.kind: each for each in (Binary, Choice, Numeric, Distribution)}
