"""Converts msgspec's decoding and validation errors into a field path and a localized sentence."""

import re

from called_shots.wording.formatting import Wording

_PATH_PATTERN = re.compile(r" - at `(?:key` in `)?\$\.?([^`]*)`$")
_REASON_PATTERNS = {
    "missing": r"Object missing required field `(?P<name>.*)`",
    "unknown": r"Object contains unknown field `(?P<name>.*)`",
    "type": r"Expected `(?P<types>[^`]+)`, got .*",
    "maximum": r"Expected `\w+` <= (?P<limit>\S+)",
    "minimum": r"Expected `\w+` >= (?P<limit>\S+)",
    "above": r"Expected `\w+` > (?P<limit>\S+)",
    "empty": r"Expected `\w+` of length >= 1",
    "too-long": r"Expected `str` of length <= (?P<limit>\d+)",
    "too-many": r"Expected `\w+` of length <= (?P<limit>\d+)",
    "range": r".* out of range",
    "choice": r"Invalid (?:enum )?value (?P<value>.*)",
    "form": r"Expected `.*",
    "unicode": r".*(?:surrogate|codec can't decode).*",
    "truncated": r"Input data was truncated",  # also raised for a lone surrogate in the last string
    "syntax": r"JSON is malformed.*",
}
"""msgspec's messages, by catalog key. The first match applies."""


def explain_validation_error(error: Exception, localizer: Wording) -> tuple[str, str]:
    """Return the path of the invalid field ("" if unknown), and the reason as a sentence in lower case."""
    path_match = _PATH_PATTERN.search(str(error))
    path, text = (path_match[1], str(error)[: path_match.start()]) if path_match else ("", str(error))
    for key, pattern in _REASON_PATTERNS.items():
        if match := re.fullmatch(pattern, text, re.DOTALL):
            values = match.groupdict()
            if "name" in values:
                path = ".".join(filter(None, (path, values["name"])))
            if "limit" in values:
                values["limit"] = f"{float(values['limit']):f}".rstrip("0").rstrip(".")
            if "types" in values:
                names = [name for name in values["types"].split(" | ") if name != "null"] or ["null"]
                values["types"] = localizer.join_or(localizer.get_label("json-types", n) for n in names)
            return path, localizer.format_message(f"validation.{key}", **values)
    return path, text  # A type's own validation raised it, in its own wording.


def describe_validation_error(error: Exception, localizer: Wording) -> str:
    """Return a message for `error` that starts with the invalid field's path in backticks, if it is known."""
    path, reason = explain_validation_error(error, localizer)
    return f"`{path}`: {reason}" if path else reason[:1].upper() + reason[1:]
