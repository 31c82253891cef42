"""Tensors in, scores out: no Django, clock, network or global random state."""
