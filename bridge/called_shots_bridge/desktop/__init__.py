"""The desktop app: a server on a background thread, and a small window that shows its status."""
