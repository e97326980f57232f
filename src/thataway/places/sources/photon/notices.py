"""What a reader must know about an answer that comes from Photon."""

from thataway.core.notices import Notice


class AddTheRegion(Notice):
    for_model = "Add the region with `{program} add{home}` for the whole map."
    for_person = "For the whole map, add the region with: {program} add{home}"


_REMEDY = AddTheRegion()


class NoFacts(Notice):
    remedy = _REMEDY
    for_model = (
        "These places come from Photon, which does not carry opening hours, contact details or facilities. What is"
        ' missing or "not recorded" here is unknown, and may well be in the map. {remedy}'
    )


class SoughtByName(Notice):
    word: str
    for_model = (
        'Photon does not record that kind of place, so only names with "{word}" in them were sought. Others may exist.'
    )


class UnnamedLeftOut(Notice):
    for_model = "Photon leaves out places that have no name or house number, so there may be others."


class StationsAlike(Notice):
    for_model = "Photon does not tell railway stations from metro stations."


class OnlyASample(Notice):
    remedy = _REMEDY
    for_model = "These places come from Photon, which gave only some of those in so large an area. {remedy}"


class InAnotherTown(Notice):
    name: str
    town: str
    asked_for: str
    for_model = "By its address, {name} is in {town}, not in {asked_for}."


class TownHasNamesake(Notice):
    meant: str
    other: str
    for_model = "The town was taken to be {meant}. There is also {other}."


class PhotonMiss(Notice):
    remedy = _REMEDY
    server: str
    what: str
    where: str
    remarks: tuple[Notice, ...]
    for_model = "{server} has no {what}{where}. {remarks} {remedy}"


class PhotonsClosest(Notice):
    label: str
    for_model = (
        'Its closest is "{label}", which is either another place or the same under another name; search for that only'
        " if you know that it is the same."
    )


class NameTheTown(Notice):
    for_model = "Naming its town may help."


class PhotonRefused(Notice):
    server: str
    status: int
    for_model = (
        "{server} refused the request with HTTP status {status}. It must be Photon 0.4.3 or newer, with search turned"
        " on, and its URL is the part before /api."
    )


class NotPhoton(Notice):
    server: str
    for_model = "{server} sent an answer that is not Photon's."
