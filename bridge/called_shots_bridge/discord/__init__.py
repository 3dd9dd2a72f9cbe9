"""Posts each table's public log to a Discord webhook. See docs/discord.md."""
