"""Analysis of the street network: matrices, reachable areas, and detours from a route."""
