"""Areas that no region covers, fetched from Overture when a call needs them, on a fixed grid of cells."""
