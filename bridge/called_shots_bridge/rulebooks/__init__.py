"""The server's rulebook registry and house-rule file loading."""
