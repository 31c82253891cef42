"""Plumbing that every feature uses: settings, errors, limits, locks, wording and HTTP."""
