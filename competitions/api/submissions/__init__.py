"""The resources of a tournament with a test set."""
