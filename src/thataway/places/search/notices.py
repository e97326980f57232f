"""What the search says about its answers, and about its misses."""

from thataway.core.notices import Notice
from thataway.core.place import Place


class NoWords(Notice):
    for_model = "The text holds no words. Send a name, an address or a kind of place."


class PersonalPlace(Notice):
    for_model = "Thataway does not know where the user is or lives. Ask them."
    for_person = "Thataway does not know where you are or live. Give an address or a landmark."


class SayWhere(Notice):
    for_model = (
        'Say where to search: add a town, a landmark or an address to the text, as in "cafes near the station in Lyon",'
        " or set locationBias. Ask the user if their location is not known."
    )
    for_person = 'Say where to search: add a town, a landmark or an address, as in "cafes near the station in Lyon".'


class NoSuchName(Notice):
    where: str
    for_model = "Nothing in the map data matches that{where}. It may be unmapped, or mapped under another name."


class NoSuchKind(Notice):
    where: str
    conditions: str
    for_model = "The map data records no such place{where}{conditions}."


class FailedWords(Notice):
    text: str
    for_model = 'No name there has the words "{text}". Try its name in the local language, its address, or its kind.'


class ClosestRefused(Notice):
    place: Place
    for_model = "The closest is {place.label} (ID {place.id}), which is probably another place."
    for_person = "The closest is {place.label}, which is probably another place."


class PartlyCovered(Notice):
    town: str
    for_model = "{town} is only partly covered, so it may lie in the part that is not installed."


class OnlyInstalled(Notice):
    regions: str
    for_model = "Only the installed regions were searched ({regions}); if it is elsewhere, name its town."


class UnknownTown(Notice):
    name: str
    area: str
    for_model = 'No town called "{name}" is known in {area}.'


class NoneWithin(Notice):
    metres: float
    of: str
    which: str
    distance_m: float
    for_model = "The map data records none within {metres:,.0f} m{of}. One{which} lies {distance_m:,.0f} m away."


class TimeNotChecked(Notice):
    for_model = "A travel time or a number of blocks is not checked. The nearest in a straight line come first."


class DistanceNotApplied(Notice):
    for_model = "The distance was not applied, as the text does not say from where."


class Unmatched(Notice):
    text: str
    name: str
    for_model = 'The words "{text}" were not matched. The closest is {name}, which may not be what is meant.'


class MatchesInPart(Notice):
    name: str
    for_model = "Nothing has exactly that name; {name} matches in part."


class ReadAsKind(Notice):
    text: str
    kind: str
    for_model = '"{text}" was read as a kind of place ({kind}). Whether each one meets the need is not recorded.'


class ChosenFromTheMap(Notice):
    for_model = "These are chosen by kind and by what the map records of their fame, not by reviews."


class NothingCalled(Notice):
    text: str
    for_model = 'Nothing is called "{text}", so it was read as a kind of place.'


class WiderKind(Notice):
    text: str
    for_model = 'The map data records no place there for "{text}" itself; these are of a related kind.'


class ClosestSpelling(Notice):
    name: str
    for_model = "Nothing has exactly that name; the closest spelling is {name}."


class OnlyAStop(Notice):
    name: str
    for_model = "Only a stop or a sign called {name} was found. What it is named after may lie some way off."


class JustOutside(Notice):
    name: str
    town: str
    for_model = "{name} lies just outside {town}."


class NoneInside(Notice):
    area: str
    for_model = "None is recorded in {area} itself; these are the nearest."


class InstalledNamesake(Notice):
    meant: str
    other: str
    for_model = "The town was taken to be {meant}, which is installed, and not {other}."


class FarFromBias(Notice):
    label: str
    km: float
    for_model = "{label} is {km:,.0f} km from where it was sought, and may be only a namesake."


class FromEverywhere(Notice):
    for_model = "The text does not say where, so these come from everywhere that was searched."


class MaybeNamesake(Notice):
    label: str
    for_model = "The text does not say where, so {label} may be only a namesake. If so, add the town."


class OtherAddress(Notice):
    address: str
    for_model = "The map data has it near {address}, but not at that address."


class TopicNotAnswered(Notice):
    for_model = "The map data may not answer the question itself; this is the place that it is about."


class AlternativeMissing(Notice):
    name: str
    for_model = 'Nothing called "{name}" was found there.'


class EstimatedHouse(Notice):
    for_model = "The position is approximate: it is estimated from the neighbouring numbers."


class MissingHouse(Notice):
    number: str
    instead: str
    for_model = "House number {number} is not mapped here. The position is approximate: it is that of {instead}."


class AnchorTaken(Notice):
    text: str
    name: str
    for_model = '"{text}" was taken to be {name}.'


class SeveralAnchors(Notice):
    name: str
    for_model = "Several places are called {name}; the likeliest was used."


class OldTownGuessed(Notice):
    town: str
    for_model = "The map data marks no old town in {town}, so where it lies is a guess."


class Halfway(Notice):
    one: str
    other: str
    for_model = "Distances are from the point halfway between {one} and {other}."


class OtherTowns(Notice):
    label: str
    others: str
    for_model = "Taken to be {label}. There is also {others}."


class LooselyNamedTown(Notice):
    label: str
    for_model = "Only a loosely related town was found: {label}. It may not be the place meant."


class BareVillage(Notice):
    label: str
    for_model = "Taken to be {label}. If something else is meant, add its town or country."


class TownInstead(Notice):
    town: str
    for_model = "The exact place was not found, so the centre of {town} is used."


class About(Notice):
    text: str
    notice: Notice
    for_model = '"{text}": {notice}'


class TakenToBe(Notice):
    text: str
    label: str
    for_model = '"{text}" was taken to be {label}.'


class SeveralMatch(Notice):
    text: str
    label: str
    for_model = 'Several places match "{text}"; {label} was chosen.'


class NotOnePlace(Notice):
    text: str
    what: str
    for_model = (
        '"{text}" is {what}, not one place. Send one place\'s name with its street or town, or find one with'
        " search_places and use its ID."
    )
    for_person = '"{text}" is {what}, not one place. Give one place\'s name with its street or town.'


class TooUncertain(Notice):
    text: str
    places: tuple[Place, ...]
    for_model = (
        '"{text}" matches no place surely enough to act on. The likeliest: {choices}. If one is meant, send its ID;'
        " otherwise send the exact name or the address."
    )
    for_person = '"{text}" matches no place surely enough. The likeliest: {labels}. Give the exact name.'

    @property
    def labels(self) -> str:
        return "; ".join(place.label for place in self.places)

    @property
    def choices(self) -> str:
        return "; ".join(f"{place.label} (ID {place.id})" for place in self.places)


class FarVillage(Notice):
    text: str
    label: str
    for_model = (
        '"{text}" was not found near the rest of the trip; it may lie outside the installed map. If it means {label},'
        " far away, send that in full."
    )
