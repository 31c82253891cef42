"""Tournaments of questions: writing, forecasts, checkpoints, outcomes, the crowd, imports and exports."""
