"""From a ranking to places and notices, or to the reason why there are none."""
