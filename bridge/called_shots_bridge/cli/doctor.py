"""`called-shots doctor`: diagnoses why Foundry cannot reach the server, and suggests remedies."""

import sys
from pathlib import Path

from called_shots_bridge.cli.options import Data, get_last_address
from called_shots_bridge.server.addresses import parse_base_url
from called_shots_bridge.server.diagnostics import run_diagnostics
from called_shots_bridge.storage.database import get_data_directory


def doctor(
    *,
    data: Data = None,
    url: str | None = None,
    code: str | None = None,
    page: str | None = None,
    foundry: Path | None = None,
) -> None:
    """Find out why Foundry cannot reach the server.

    Parameters
    ----------
    url
        The server's address, as given to the module. Defaults to where it last ran.
    code
        A pairing code to check. It is not used up.
    page
        The address at which the GM opens Foundry, to tell whether the browser allows the link.
    foundry
        Foundry's user data folder. By default it is looked for.
    """
    address = parse_base_url(url, "--url") if url else get_last_address(data)
    page = page and parse_base_url(page, "--page")
    findings = run_diagnostics(get_data_directory(data), address, code=code, page=page, foundry=foundry)
    for text, remedy in findings:
        print(f"PROBLEM  {text}\n         {remedy}" if remedy else f"ok       {text}")
    if not page:
        print("\nIf Foundry still cannot connect, add --page with the address in your browser's bar.")
    sys.exit(any(finding.remedy for finding in findings))
