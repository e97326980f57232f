"""What joins the domains: opening them, locating waypoints, and choosing the source that answers a request."""
