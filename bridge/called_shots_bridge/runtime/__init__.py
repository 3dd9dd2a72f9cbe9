"""Loaded tables and their connections: subscriptions, the lease, timers and post-commit sends."""
