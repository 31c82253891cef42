"""A live round that needs no preparation: the room itself settles each question."""

from decimal import Decimal

from scoring.kinds import Binary, Choice, Distribution, Numeric

from ..formats.questions.files.questions import QuestionSpec

QUESTIONS = [
    QuestionSpec(
        "q1",
        "Have more than half of us had coffee today?",
        Binary(),
        description="A show of hands will settle it.",
    ),
    QuestionSpec(
        "q2",
        "Which season has the most birthdays in this room?",
        Choice(("Spring", "Summer", "Autumn", "Winter")),
        description="A show of hands will settle it. In a tie, the first of them in the list wins.",
    ),
    QuestionSpec(
        "q3",
        "What share of us can whistle?",
        Numeric(lower=Decimal(0), upper=Decimal(100), unit="%"),
        description="A show of hands will settle it.",
    ),
    QuestionSpec(
        "q4",
        "How long will a volunteer take to say the alphabet backwards?",
        Distribution(lower=Decimal(0), upper=Decimal(120), unit="seconds"),
        description="The presenter will time it.",
    ),
]
