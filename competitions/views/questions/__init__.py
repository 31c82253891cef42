"""The pages of a tournament of questions, for entrants and for hosts."""
