"""Well-known places all over the world, from data inside the package."""
