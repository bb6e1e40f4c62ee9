"""A process that parses what the daemon sends it. Parsers can hang or crash, and a process can be killed.

Both directions carry pickles, each after its length. A request is a task's name and its arguments; the
answer is each item that the task yields, then None.
"""

import faulthandler
import os
import pickle
import struct
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, BinaryIO

from wmcore.provenance.signatures import validated
from wmcore.report import Failure
from wmcore.text.documents import Document, read_bytes
from wmcore.text.files.failures import failure_of
from wmcore.text.markup import Kind, prose_of

LENGTH = struct.Struct("<Q")
TIME_LIMIT = 120
"""Seconds for one document."""


def read_markup(name: str, source: str, kind: Kind) -> Iterator[Document | Failure]:
    try:
        yield Document(name, prose_of(source, kind))
    except Exception as error:
        yield failure_of(name, error)


def read_file(*arguments: Any) -> Iterator[Document | Failure]:
    """As `read_bytes`. A signature is validated here too, since that also parses what a stranger wrote."""
    for item in read_bytes(*arguments):
        yield replace(item, prose=validated(item.prose)) if isinstance(item, Document) else item


_TASKS: dict[str, Callable[..., Iterator[Document | Failure]]] = {"file": read_file, "markup": read_markup}


def framed(message: object) -> list[bytes]:
    pickled = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return [LENGTH.pack(len(pickled)), pickled]


def _answer(request: bytes, answers: BinaryIO) -> None:
    task, *arguments = pickle.loads(request)
    items = _TASKS[task](*arguments)
    while True:
        # The daemon kills a stuck reader sooner. This ends one whose daemon was killed.
        faulthandler.dump_traceback_later(TIME_LIMIT + 10, exit=True)
        item = next(items, None)
        faulthandler.cancel_dump_traceback_later()
        answers.writelines(framed(item))
        answers.flush()
        if item is None:
            return


def main() -> None:
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a parser prints must not get among the answers.
    while header := requests.read(LENGTH.size):
        _answer(requests.read(*LENGTH.unpack(header)), answers)


if __name__ == "__main__":
    main()
