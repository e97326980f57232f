"""The street engine that asks a Valhalla server, for trips outside the installed regions."""
