"""The part of Metaculus' API that its template bot uses, as a door on the same rules."""
