"""What entrants forecast: questions, or the rows of a test set."""
