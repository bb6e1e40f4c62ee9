"""Copies of a text as people really hand them in. The benchmark and the tests share them."""

import re
import subprocess
import tempfile
import textwrap
import unicodedata
from collections.abc import Mapping
from html import escape
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

WORD_NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_DIVIDER = "=" * 20
_CYRILLIC = str.maketrans("aceiopxyABCEHKMOPTX", "асеіорхуАВСЕНКМОРТХ")
_LATEX = str.maketrans(
    {
        **{special: "\\" + special for special in "%$&#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"“": "``", "”": "''", "‘": "`", "’": "'", "—": "---", "–": "--"},
    }
)


def paragraphs(text: str) -> list[str]:
    """Forgets whether a blank line stood between two of them, as every format with layout does."""
    return [line for line in text.split("\n") if line.strip()]


def wrapped(text: str, width: int = 60, line_end: str = "\r\n") -> str:
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n")).replace("\n", line_end)


def curled(text: str) -> str:
    for straight, opening, closing in ('"“”', "'‘’"):
        text = re.sub(rf"(?<![^\s(\[“]){straight}", opening, text).replace(straight, closing)
    return text


def typeset(text: str) -> str:
    """Ligatures, decomposed accents, and a non-breaking space after each short word."""
    for ligature in "ﬃﬄﬀﬁﬂ":
        text = text.replace(unicodedata.normalize("NFKC", ligature), ligature)
    return re.sub(r"\b(\w{1,3}) ", "\\1\xa0", unicodedata.normalize("NFD", text))


def with_zero_width_spaces(text: str) -> str:
    return text.replace("e", "e\u200b")


def with_cyrillic(text: str) -> str:
    return text.translate(_CYRILLIC)


def indented_html(text: str) -> str:
    body = "".join(
        f"    <p>\n{textwrap.indent(textwrap.fill(escape(each), 72, break_on_hyphens=False), ' ' * 6)}\n    </p>\n"
        for each in paragraphs(text)
    )
    head = '  <head>\n    <meta charset="utf-8">\n    <style>p { margin: 1em }</style>\n  </head>\n'
    return f"<!DOCTYPE html>\n<html>\n{head}  <body>\n{body}  </body>\n</html>\n"


def latex(text: str) -> str:
    body = wrapped("\n\n".join(paragraphs(text)).translate(_LATEX), 72, "\n")
    return f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def docx(body: str, others: Mapping[str, str] | None = None) -> bytes:
    document = f"<w:document {WORD_NAMESPACE}><w:body>{body}</w:body></w:document>"
    return zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": document, **(others or {})})


def run(text: str) -> str:
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def docx_in_short_runs(text: str) -> bytes:
    """A new run every seven characters, as after much editing and spell-checking."""
    runs = ("".join(map(run, re.findall(".{1,7}", each))) for each in paragraphs(text))
    return docx("".join(f"<w:p>{each}</w:p>" for each in runs))


def printed_by_chromium(texts: list[str], style: str = "") -> list[bytes]:
    """One PDF a text, with the browser's own header and footer. All are printed in one run, then cut apart."""
    import pypdfium2

    divider = f'<div style="break-before: page; break-after: page">{_DIVIDER}</div>'
    sections = ("".join(f"<p>{escape(each)}</p>" for each in paragraphs(text)) for text in texts)
    body = "".join(f"<main>{section}</main>{divider}" for section in sections)
    whole = pypdfium2.PdfDocument(print_page(f"<style>{style}</style>{body}"))
    ends = [at for at, page in enumerate(whole) if _DIVIDER in page.get_textpage().get_text_range()]
    pdfs = []
    for before, end in zip([-1, *ends], ends, strict=False):
        part, saved = pypdfium2.PdfDocument.new(), BytesIO()
        part.import_pages(whole, list(range(before + 1, end)))
        part.save(saved)
        pdfs.append(saved.getvalue())
    return pdfs


def print_page(html: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        page, pdf = Path(folder, "page.html"), Path(folder, "page.pdf")
        page.write_text(f'<!doctype html><meta charset="utf-8"><title>Essay</title>{html}', "utf-8")
        options = [
            "--headless",
            "--no-sandbox",
            "--disable-background-networking",
            f"--user-data-dir={folder}",
        ]
        subprocess.run(["chromium", *options, f"--print-to-pdf={pdf}", page], check=True, capture_output=True)
        return pdf.read_bytes()


def saved_by_libreoffice(texts: list[str], suffix: str) -> list[bytes]:
    """Set like a book: justified, hyphenated, with first lines indented and no space between paragraphs."""
    return converted_by_libreoffice(list(map(_flat_odt, texts)), "fodt", suffix)


def converted_by_libreoffice(documents: list[str], old_suffix: str, suffix: str) -> list[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        sources = [Path(folder, f"{number}.{old_suffix}") for number in range(len(documents))]
        for source, document in zip(sources, documents, strict=True):
            source.write_text(document, "utf-8")
        convert = [
            "soffice",
            f"-env:UserInstallation={Path(folder, 'profile').as_uri()}",
            *["--infilter=HTML (StarWriter)"] * (old_suffix == "html"),
            "--convert-to",
            suffix,
        ]
        for first in range(0, len(sources), 200):  # It ignores arguments past about 250.
            batch = sources[first : first + 200]
            subprocess.run([*convert, "--outdir", folder, *batch], check=True, capture_output=True)
        return [source.with_suffix(f".{suffix}").read_bytes() for source in sources]


def _flat_odt(text: str) -> str:
    spaces = {"office": "office", "text": "text", "style": "style", "fo": "xsl-fo-compatible"}
    declared = " ".join(
        f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in spaces.items()
    )
    body = "".join(f'<text:p text:style-name="Book">{escape(each)}</text:p>' for each in paragraphs(text))
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {declared} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles><style:style style:name="Book" style:family="paragraph">
<style:paragraph-properties fo:text-align="justify" fo:text-indent="0.8cm" fo:margin-right="5cm"/>
<style:text-properties fo:hyphenate="true" fo:language="en" fo:country="US"
 fo:hyphenation-remain-char-count="2" fo:hyphenation-push-char-count="3"/>
</style:style></office:styles><office:body><office:text>{body}</office:text></office:body></office:document>"""


def pdf_of(drawing: str, page_entries: str = "", catalogue_entries: str = "", *others: str) -> bytes:
    """One page, drawn with Helvetica as `/F`. `others` are the objects from number 5 on."""
    font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalogue_entries}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<<{font}>>{page_entries}>>",
        f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream",
        *others,
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")
