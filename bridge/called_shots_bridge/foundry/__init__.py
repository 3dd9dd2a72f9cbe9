"""Packages the Foundry module, and installs it into a Foundry data directory."""
