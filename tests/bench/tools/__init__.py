"""Taut and its peers: how to run each, and how to read its counts."""
