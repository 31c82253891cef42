"""The resources of a tournament of questions."""
