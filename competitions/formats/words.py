"""The words that differ between formats on shared pages. Each comment shows a sentence that uses one."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Words:
    item: str  # "with fewer than five …s"
    scored_item: str  # "12 ranked on 30 …s"
    work: str  # "It has 12 entrants and 300 …s"
    verb: str  # "You can … once a host lets you in"
    took_part: str  # "Once you have …, others can join you"
    content: str  # "They will be deleted with its …"
    steps: tuple[str, str, str, str, str]  # the names of a host's steps

    made_public: str  # on the join page
    joining_a_team: str  # in the rules: when one can
    after_deadline: str  # follows the deadline's time in the rules
    public_board_starts: str  # "This board starts …"
    private_board_starts: str
    too_few: str  # "…, this order means little"
    locking: str  # "The scoring rules lock at the first …"
    ending: str  # "Once …, the hosts seal the forecasts"
    bundled: str  # "The bundle holds the rules, …"

    compared: str  # "In this field it takes 8 … to tell a copy from chance"
    distance_note: str = ""  # follows the evidence on a group of look-alikes
    making_room: str  # how to leave room for more entrants
    copied: str  # "Copy …"
    copy_has: str  # "The copy has this tournament's rules, logo and …"
    copy_deadline: str  # the help under a copy's deadline
    after_copying: str  # "… before you invite anyone"

    # Shared text is written for questions. These replace its nouns, and the glossary's meanings by word.
    nouns: dict[str, str] = field(default_factory=dict)
    meanings: dict[str, str] = field(default_factory=dict)

    def reword(self, text: str) -> str:
        """Shared text with this format's nouns. Never give it anything that a user wrote."""
        for noun, own in self.nouns.items():
            text = re.sub(rf"\b{noun}(?=s?\b)", own, text)
            text = re.sub(rf"\b{noun.capitalize()}(?=s?\b)", own.capitalize(), text)
        return text
