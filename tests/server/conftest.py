from tests.protocol.conftest import ask, holed, ridge, server

__all__ = ["ask", "holed", "ridge", "server"]
