"""Opens a URL in the default browser from a helper process.

A frozen app must reset its library search path for the browser, but keep it for its own workers.
"""

import subprocess
import sys
import webbrowser


def open_url(url: str) -> bool:
    """Open `url`, and return whether a browser was found. It may block until that browser exits."""
    return subprocess.run([sys.executable, "-P", "-m", __name__], input=url.encode()).returncode == 0


if __name__ == "__main__":
    sys.exit(not webbrowser.open(sys.stdin.buffer.read().decode()))
