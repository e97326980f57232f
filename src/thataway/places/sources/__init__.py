"""Where places come from. Each source turns its own data into records."""
