"""What each notice says to each entrant, and the run that sends mail."""
