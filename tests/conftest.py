pytest_plugins = ["tests.support.server_fixtures"]
