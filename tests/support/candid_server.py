"""The real server, with one more request: the text that it holds."""

import sys

from jdrift.cli import main
from jdrift.lsp import server

begin = server.Server.__init__


def with_text(self, engine):
    begin(self, engine)
    self.feature("test/text")(lambda params: self.protocol.documents[params.uri].text)


if __name__ == "__main__":
    server.Server.__init__ = with_text
    sys.exit(main())
