"""What the terminal says about its own arguments."""

from datetime import date

from thataway.core.notices import Notice


class InvalidDay(Notice):
    text: str
    today: date
    for_model = "{text!r} is not a day. Write today, tomorrow, or a date such as {today}."


class InvalidTime(Notice):
    text: str
    today: date
    for_model = "{text!r} is not a time. Write it as 17:30 or {today}T17:30."


class WikidataNeedsContact(Notice):
    for_model = (
        "Set THATAWAY_CONTACT to your e-mail address or site, and places get their fame, other names and descriptions"
        " from Wikidata, which requires a contact."
    )
