"""The HTTP and WebSocket server: routes, authentication, sessions and process setup."""
