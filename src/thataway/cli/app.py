"""The command line: its commands, and how they fail."""

from collections.abc import Callable, Sequence
from typing import Any, override

import click

from thataway.cli import regions, tools
from thataway.cli.doctor import doctor
from thataway.cli.options import with_server_settings
from thataway.core.errors import ThatawayError
from thataway.core.notices import Audience
from thataway.core.settings import Settings
from thataway.core.text import clean

type Launch = Callable[[Settings, bool, Sequence[str]], None]


class _Commands(click.Group):
    @override
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ThatawayError as error:
            raise click.ClickException("\n".join(map(clean, error.notice.words(Audience.PERSON).split("\n")))) from None

    @override
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def command_line(launch: Launch) -> click.Group:
    @click.command()
    @click.option("--stdio", is_flag=True, help="Serve over stdin and stdout instead of HTTP.")
    @click.option("--region", "names", multiple=True, help="A place to add in the background, if it is missing.")
    @with_server_settings
    def serve(settings: Settings, stdio: bool, names: Sequence[str]) -> None:
        """Serve the tools over MCP and REST, with a map page."""
        launch(settings, stdio, names)

    group = _Commands(
        commands=[serve, *regions.COMMANDS, *tools.COMMANDS, doctor],
        help="Places, routes and weather for AI agents, from open data.",
        epilog="Every command takes the settings that `thataway serve --help` lists.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    return click.version_option(package_name="thataway")(group)
