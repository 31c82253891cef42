"""System checks. Each names what a project lacks or has misspelt, and gives the fix as its hint."""

from . import data_files, options, pages, workers  # noqa: F401
