"""Reading files of questions, outcomes and forecasts. See docs/files.md."""
