"""Beyond the installed regions: the world's landmarks, fetched areas and a remote geocoder."""
