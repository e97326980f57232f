"""The notices of the place index."""

from thataway.core.notices import Notice


class IndexOfAnotherRelease(Notice):
    region: str
    for_model = "Another release built the region {region}. Ask the user to run `{program} update{home}`."
    for_person = "Another release built the region {region}. Rebuild it with: {program} update{home}"
