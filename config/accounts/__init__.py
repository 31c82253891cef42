"""Signing up and signing in, for the standalone site."""
