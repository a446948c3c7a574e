"""Documents to ingest."""

import io

from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject


def pdf(*pages):
    """Return a PDF with one text on each page."""

    def named(**entries):
        values = (NameObject(f"/{v}") if isinstance(v, str) else v for v in entries.values())
        return DictionaryObject(zip((NameObject(f"/{k}") for k in entries), values, strict=True))

    writer, out = PdfWriter(), io.BytesIO()
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        font = named(Type="Font", Subtype="Type1", BaseFont="Helvetica")
        page[NameObject("/Resources")] = named(Font=named(F1=font))
        lines = " 0 -14 Td ".join(f"({line}) Tj" for line in text.split("\n"))
        stream.set_data(f"BT /F1 12 Tf 50 700 Td {lines} ET".encode())
        page.replace_contents(stream)
    writer.write(out)
    return out.getvalue()
