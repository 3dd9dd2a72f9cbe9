"""The frozen executable's entry point: the desktop app, a command, or a helper process of either."""

import ctypes
import os
import runpy
import sys

from called_shots_bridge.cli import main

MODULE_ARGUMENTS = ["-P", "-m"]
"""The arguments with which the server starts a helper process through `sys.executable`."""


def restore_library_search_path() -> None:
    """Keep the programs that this process starts, such as a browser, from loading the bundled libraries."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetDllDirectoryW(None)
    else:
        os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")


# A Windows program without a console has no standard streams, unless its parent redirects them.
sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: PTH123, SIM115
sys.stderr = sys.stderr or sys.stdout

if sys.argv[1:3] == MODULE_ARGUMENTS:
    module_name = sys.argv[3]
    if module_name == "called_shots_bridge.desktop.browser":
        restore_library_search_path()
    del sys.argv[1:4]
    runpy.run_module(module_name, run_name="__main__")
else:
    if len(sys.argv) == 1 or sys.argv[1].startswith(("--data", "--port")):
        sys.argv.insert(1, "app")
    main()
