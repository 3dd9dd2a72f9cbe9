"""The rule editor's server side. It runs in a worker process, so the server never imports tomlkit."""

from pathlib import Path


def run_request(data_directory: Path, action: str, body: bytes, _progress: object) -> tuple[int, bytes]:
    """Answer one request as a worker job, and return the HTTP status and the JSON reply."""
    from called_shots_bridge.rulebooks.editor.requests import answer_request

    return answer_request(data_directory, action, body)
