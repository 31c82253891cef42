"""The standalone site. It is installed as `brierpatch_site`, so imports in here are relative."""

import gc

# Importing Django and torch makes a million objects. At the usual threshold, sweeping them takes as long.
gc.set_threshold(100_000, 20, 100)
