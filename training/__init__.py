"""Trains every shipped weight: `python -m training DATA_FOLDER`."""
