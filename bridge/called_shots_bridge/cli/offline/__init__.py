"""CLI commands that need only the rules core. They import no server or table code."""
