"""From a key to the configuration that makes an engine mark with it."""

from wmcore.errors import WmlensError
from wmcore.formats.format import Export
from wmcore.formats.registry import FORMATS
from wmcore.keys.key import Key

ENGINES = sorted({format.engine for format in FORMATS.values() if format.engine})


def export_for(key: Key, engine: str) -> Export:
    key.require_active()
    format = FORMATS[key.format]
    if format.engine != engine:
        fitting = " or ".join(name for name, each in FORMATS.items() if each.engine == engine)
        raise WmlensError(
            f"{engine} cannot make the mark of {key.name!r}, which is a {key.format} key",
            f"Make a key for it with `wmlens keys new NAME --tokenizer T --format F`, where F is {fitting}.",
        )
    try:
        return format.export(key.settings)
    except ValueError as error:
        raise WmlensError(
            f"{engine} would refuse this key, as {error}", "Make a key within its limits."
        ) from None
