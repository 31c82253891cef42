"""Forecasting tournaments as a reusable Django app."""
