"""Reads a table's log and renders it as an export file or a recap."""
