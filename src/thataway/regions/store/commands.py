"""Commands that messages suggest, complete enough to be run as they stand."""

from thataway.core.notices import Notice


class Command(Notice):
    arguments: str
    folder_options: str = ""
    for_model = "`{program} {arguments}{folder_options}`"
    for_person = "“{program} {arguments}{folder_options}”"
