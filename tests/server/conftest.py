from tests.protocol.conftest import ask, holed, ridge, server
from tests.server.browsing import browser, view

__all__ = ["ask", "browser", "holed", "ridge", "server", "view"]
