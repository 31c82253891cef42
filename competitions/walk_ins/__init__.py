"""Walk-ins: people who enter with a nickname and no account, and the short code that brings a room in."""
