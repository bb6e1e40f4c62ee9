"""Prints the daemon's OpenAPI description, from which the page's types are generated: `make api-types`."""

import json
from importlib.metadata import version

from wmserver.daemon.app import ROUTES
from wmserver.daemon.openapi import describe

if __name__ == "__main__":
    print(json.dumps(describe(ROUTES, version("wmlens"))))
