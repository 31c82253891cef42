"""Questions that entrants propose, for a host to accept or decline."""
