"""Where a query looks: the towns and positions that it gives, and the sources that cover them."""
