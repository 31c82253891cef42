"""Experiments on the mechanisms: held-out tests of real tournaments, simulated ones, and the online crowd.

Every result is a frozen dataclass that `dataclasses.asdict` turns into JSON, with None for what is undefined.
An impossible request raises ValueError, with a message written for the person who made it.
"""
