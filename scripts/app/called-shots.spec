"""The PyInstaller specification that `scripts/build_app.py` builds: one executable, or a macOS bundle."""

import sys
import tkinter  # noqa: F401 - PyInstaller only warns if Tk is missing, and builds an app that cannot start
from importlib.metadata import version

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

PACKAGES = ["called_shots", "called_shots_bridge"]

analysis = Analysis(
    ["entry_point.py"],
    # Commands, workers and some libraries are imported by name, which static analysis does not follow.
    hiddenimports=[name for package in PACKAGES for name in collect_submodules(package, on_error="raise")]
    + ([] if sys.platform == "win32" else ["uvloop"]),
    datas=[file for package in PACKAGES for file in collect_data_files(package)]
    + copy_metadata("called-shots"),
    excludes=["setuptools", "pkg_resources"],
)
# Each start unpacks every file, and Tcl's time zones are 600 files that the app does not use.
data_files = [file for file in analysis.datas if "tzdata" not in file[0] or "_tcl_data" not in file[0]]
executable_inputs = [PYZ(analysis.pure), analysis.scripts]
options = {"name": "called-shots", "console": False, "upx": False}

if sys.platform == "darwin":
    executable = EXE(*executable_inputs, exclude_binaries=True, **options)
    BUNDLE(
        COLLECT(executable, analysis.binaries, data_files, name="called-shots"),
        name="Called Shots.app",
        icon="icon.icns",
        bundle_identifier="called-shots",
        version=version("called-shots"),
        # App Nap would throttle the server while its window is hidden.
        info_plist={"NSAppSleepDisabled": True},
    )
else:
    icon = "icon.ico" if sys.platform == "win32" else None
    EXE(*executable_inputs, analysis.binaries, data_files, icon=icon, **options)
