"""`wmlens keys`: each module here is one of its subcommands."""

from wmlens.groups import ModuleGroup

command = ModuleGroup(__name__, help="Manage the keys that `wmlens check` uses.")
