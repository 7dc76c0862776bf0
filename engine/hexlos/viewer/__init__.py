"""The viewer: a page that shows a map and its answers. It asks a server, or works alone.

`page/` holds its files, and `facts` what it is told of a map. `standalone` makes one file of those
and of `alone/`, which answers in place of a server.
"""

from importlib.resources import files

PAGE = files("hexlos.viewer") / "page"
