"""The websocket protocol. These types are its only definition; the schema and reference are generated."""

PROTOCOL = 1
"""The protocol version. It increases only with a change that breaks clients."""

MAX_MESSAGE_BYTES = 64 * 1024

DEFAULT_PORTS = (31415, 31425, 31435, 31445)
"""In order of preference. The module searches the same ports (`src/core/discovery.mjs`)."""
