"""Regions on disk: editions, manifests and archives."""
