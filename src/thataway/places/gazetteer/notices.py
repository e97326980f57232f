"""What is said about postcodes."""

from thataway.core.notices import Notice
from thataway.core.place import Place


class PostcodeUnknown(Notice):
    code: str
    country: str
    for_model = "GeoNames lists no postcode {code} in {country}."


class PostcodeElsewhere(Notice):
    code: str
    address: str
    area: str
    for_model = "The postcode {code} is in {address}, not in {area}."


class PostcodeLookupFailed(Notice):
    code: str
    cause: Notice
    for_model = "The postcode {code} cannot be looked up: {cause}"


class PostcodeFileTooLarge(Notice):
    limit: int
    for_model = "GeoNames' postcode download sent more than {limit:,} bytes of text."


class PostcodeFileInvalid(Notice):
    for_model = "GeoNames' postcode download sent a file that is not a postcode archive."


class TownForPostcode(Notice):
    cause: Notice
    town: Place
    for_model = "{cause} The centre of {town.label} is used instead."


class PostcodeNeedsTown(Notice):
    cause: Notice
    for_model = "{cause} Send the name of the town, with its country, instead."
    for_person = "{cause} Try the name of the town, with its country."


class ReadAsZipCode(Notice):
    code: str
    for_model = "{code} was read as a US ZIP code. Add the country if another was meant."


class PostalDistrictOnly(Notice):
    district: str
    for_model = "Only the postal district {district} is known, so the position is approximate."
