"""Errors that a user can correct."""


class UserError(Exception):
    """An error whose message names the cause. The command line prints it without a traceback."""
