"""Checkers on other machines, which the user has added by name."""
