"""What was typed onto a PDF's page: form fields, text boxes and comments."""

from collections.abc import Callable
from ctypes import POINTER, c_ushort, cast, create_string_buffer
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from wmcore.text.limits import refuse_if_too_many_characters


@dataclass
class Annotations:
    typed: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    drawn: bool = False
    """Some show only as a drawing, such as a stamp. Flattening the page makes its text the page's."""


def take_annotations(page: Any, form: Any) -> Annotations:
    """Hides each one that it has read, in memory, so that flattening does not repeat it."""
    from pypdfium2 import raw

    found, characters = Annotations(), 0
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        kind, flags = raw.FPDFAnnot_GetSubtype(annotation), raw.FPDFAnnot_GetFlags(annotation)
        if not (flags & raw.FPDF_ANNOT_FLAG_HIDDEN or kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)):
            is_field = kind == raw.FPDF_ANNOT_WIDGET
            text = _value(annotation, form) if is_field else _entry(annotation, b"Contents")
            characters += len(text)
            is_typed = is_field or kind == raw.FPDF_ANNOT_FREETEXT
            if text:
                (found.typed if is_typed else found.comments).append(text)
            if text and is_typed:
                raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
            elif is_typed or kind in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WATERMARK):
                found.drawn = True
        raw.FPDFPage_CloseAnnot(annotation)
        refuse_if_too_many_characters(characters)
    return found


def _value(widget: Any, form: Any) -> str:
    from pypdfium2 import raw

    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind in (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX):
        return _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, widget))
    # A field that the document's form does not list still shows.
    return _entry(widget, b"V") if kind < 0 and _entry(widget, b"FT") == "Tx" else ""


def _entry(annotation: Any, key: bytes) -> str:
    from pypdfium2 import raw

    return _string(partial(raw.FPDFAnnot_GetStringValue, annotation, key))


def _string(fetch: Callable[[Any, int], int]) -> str:
    buffer = create_string_buffer(fetch(None, 0))
    fetch(cast(buffer, POINTER(c_ushort)), len(buffer))
    return buffer.raw[:-2].decode("utf-16-le", "replace").replace("\r\n", "\n").replace("\r", "\n").strip()
