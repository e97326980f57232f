"""`thataway doctor`."""

from contextlib import closing

import click
import orjson

from thataway.cli.options import with_settings
from thataway.cli.terminal import say, show_table
from thataway.core.http import Http
from thataway.core.imports import import_lock
from thataway.core.notices import Audience
from thataway.core.settings import Settings
from thataway.core.state.sqlite import SqliteStore


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@with_settings
def doctor(settings: Settings, as_json: bool) -> None:
    """Try each outside service that your settings allow. The status is 1 if any fails."""
    with import_lock():
        from thataway.services.doctor.check import CheckStatus, run_checks
        from thataway.services.doctor.checks import ServiceChecks, contact_advice

    with closing(Http(settings)) as http, closing(SqliteStore(None)) as store:
        results = run_checks(ServiceChecks(settings, http, store).all())
    rows = [
        {
            "service": check.service,
            "purpose": check.purpose,
            "status": status.value,
            "detail": notice.words(Audience.PERSON) if notice else f"{seconds:.1f} s",
        }
        for check, status, notice, seconds in results
    ]
    advice = [notice.words(Audience.PERSON) for notice in [contact_advice(settings)] if notice]
    if as_json:
        click.echo(orjson.dumps({"services": rows, "notices": advice}, option=orjson.OPT_INDENT_2))
    else:
        show_table(["Service", "For", "Status", ""], [list(row.values()) for row in rows])
        for sentence in advice:
            say()
            say(sentence)
    if any(result.status is CheckStatus.FAILS for result in results):
        raise SystemExit(1)
