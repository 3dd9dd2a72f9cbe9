"""`called-shots install-module`."""

from pathlib import Path

from called_shots_bridge.cli.options import Data, get_last_address
from called_shots_bridge.errors import UserError
from called_shots_bridge.foundry import data_directory as foundry_data
from called_shots_bridge.foundry import package


def install_module(*, foundry: Path | None = None, zip: Path | None = None, data: Data = None) -> None:
    """Install the module into Foundry, or write it as a zip.

    Parameters
    ----------
    foundry
        Foundry's user data folder. By default it is looked for.
    zip
        Write this file instead, to upload to a hosted Foundry.
    """
    address = get_last_address(data)
    if zip:
        zip.write_bytes(package.build_archive(address))
        print(f"Wrote {zip}. Upload it to your host as a custom module.")
        return
    directory = foundry_data.find_data_directory(foundry)
    if directory is None:
        searched_paths = foundry or ", ".join(map(str, foundry_data.get_default_directories()))
        raise UserError(
            f"There is no Foundry data in {searched_paths}. Pass --foundry with the User Data Path "
            "that Foundry's setup screen shows under Configure."
        )
    print(f"Installed in {foundry_data.install_package(directory, address)}")
    print("Restart Foundry, and enable Called Shots under Manage Modules in your world.")
