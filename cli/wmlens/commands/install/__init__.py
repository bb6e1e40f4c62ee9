"""`wmlens install`: each module here is one of its subcommands."""

from wmlens.groups import ModuleGroup

command = ModuleGroup(__name__, help="Add Watermark Lens to your desktop, your browser or VS Code.")
