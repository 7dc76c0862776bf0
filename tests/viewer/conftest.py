from tests.protocol.conftest import ridge, server
from tests.viewer.browsing import browser, browsers, other_server, view

__all__ = ["browser", "browsers", "other_server", "ridge", "server", "view"]
