"""Runs functions that were registered USING python, on the standard library alone."""
