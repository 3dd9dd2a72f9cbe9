from scripts.protocol import generate_files


def test_generated_protocol_files_are_current():
    stale = [path.name for path, text in generate_files().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run: python scripts/protocol.py"
