"""The pages of a tournament with a test set, for entrants and for hosts."""
