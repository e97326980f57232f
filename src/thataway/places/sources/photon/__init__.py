"""Places outside the installed regions, from a Photon server."""
