"""Upgrades a database of an older stored format to the current one."""
