"""What `wmlens check` saves: a printable report, a spreadsheet, and signed records."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from wmcore.errors import WmlensError
from wmcore.report import Failure, Report
from wmcore.text.documents import Document
from wmlens.options import files
from wmlens.render.terminal import complain

if TYPE_CHECKING:
    from wmcore.provenance.records.making import Recorder
    from wmserver.classroom.submission import Submission


class Outputs:
    """Each path is optional, and what it needs is imported only if it is given."""

    def __init__(self, report: Path | None, csv: Path | None, record: Path | None, *, replace: bool) -> None:
        named = [path.resolve() for path in (report, csv, record) if path]
        if len(set(named)) < len(named):
            raise WmlensError("two outputs have the same name", "Give each a file of its own.")
        self._report, self._csv, self._record = (
            files.claim(path, replace=replace) if path else None for path in (report, csv, record)
        )
        self._results: list[tuple[Document | Failure, Report | Failure]] = []

    def add(self, document: Document | Failure, result: Report | Failure) -> None:
        if self._report or self._csv or self._record:
            self._results.append((document, result))

    def save(self, recorder: "Callable[[], Recorder]", ignored: bool) -> bool:
        """Whether all were saved. One that fails does not keep the others from it."""
        return all(
            [
                _saved(self._record, lambda: self._records(recorder())),
                _saved(self._report, lambda: self._printable(ignored)),
                _saved(self._csv, self._spreadsheet),
            ]
        )

    def _printable(self, ignored: bool) -> bytes:
        from wmserver.classroom.printable import printable_report

        return printable_report(self._submissions(), ignored=ignored).encode(errors="replace")

    def _spreadsheet(self) -> bytes:
        from wmserver.classroom.spreadsheet import class_csv

        return class_csv(self._submissions())

    def _submissions(self) -> "list[Submission | Failure]":
        from wmserver.classroom.submission import Submission

        return [
            Submission.of(document.prose, result)
            if isinstance(document, Document) and isinstance(result, Report)
            else Failure.model_validate(result)
            for document, result in self._results
        ]

    def _records(self, recorder: "Recorder") -> bytes:
        return "".join(
            recorder.record(result, document.prose.source, files.content_of(document.source))
            for document, result in self._results
            if isinstance(document, Document) and isinstance(result, Report)
        ).encode()


def _saved(output: files.Output | None, content: Callable[[], bytes]) -> bool:
    try:
        if output and (made := content()):
            output.write(made)
    except WmlensError as error:
        complain(str(error))
        return False
    return True
