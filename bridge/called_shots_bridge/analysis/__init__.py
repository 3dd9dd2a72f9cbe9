"""Computes odds and simulations for clients in worker processes, so that no table waits for them."""
