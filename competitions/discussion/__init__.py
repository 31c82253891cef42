"""Comments on a tournament and on its questions."""
