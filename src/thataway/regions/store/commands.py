"""Commands that messages suggest, complete enough to be run as they stand."""

import shlex

from thataway.core.notices import Notice
from thataway.core.settings import Settings


class Command(Notice):
    arguments: str
    folder_options: str = ""
    for_model = "`{program} {arguments}{folder_options}`"
    for_person = "“{program} {arguments}{folder_options}”"


def folder_options(settings: Settings) -> str:
    """The option that makes a command work on these regions, after a space. Empty for the default folder."""
    if settings.regions_folder:
        return f" --regions-folder {shlex.quote(str(settings.regions_folder))}"
    is_default = settings.home == Settings.model_fields["home"].get_default(call_default_factory=True)
    return "" if is_default else f" --home {shlex.quote(str(settings.home))}"
