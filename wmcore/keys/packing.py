"""A tokenizer inside a key file, so that the one file is all that its reader needs, even offline."""

import base64
import zlib
from pathlib import Path

from wmcore.errors import WmlensError
from wmcore.text.tokens import cache, sources, tokenizers


def pack(tokenizer: str) -> dict[str, str]:
    """Each file of the tokenizer, compressed by zlib and written in base64."""
    files = tokenizers.files_of(tokenizer)
    return {name: base64.b64encode(zlib.compress(content)).decode() for name, content in files.items()}


def unpack(packed: object) -> Path:
    """The folder in the cache that now holds the files."""
    damaged = WmlensError("the tokenizer in this key file is damaged", "Ask for a new copy of the file.")
    if not isinstance(packed, dict) or packed.keys() != {sources.TOKENIZER, sources.CONFIG}:
        raise damaged
    if not (folder := cache.derived("unpacked", repr(packed).encode())).is_dir():
        with cache.drafting(folder) as draft:
            for name, text in packed.items():
                try:
                    stream = zlib.decompressobj()
                    content = stream.decompress(base64.b64decode(text), sources.MAX_BYTES)
                except (ValueError, TypeError, zlib.error):
                    raise damaged from None
                if not stream.eof:
                    raise damaged
                (draft / name).write_bytes(content)
    return folder
