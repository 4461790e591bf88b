"""What WeasyPrint's tagged PDF/A lacks to be PDF/UA-1 too: some mending of the tags, and the claim."""

from itertools import pairwise
from typing import Any

# PDF/A allows only the metadata that it lists or that the file describes, so the claim comes with its schema.
CLAIM = b"""<rdf:Description rdf:about="" xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/" pdfuaid:part="1"/>
<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/"
xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#" xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">
<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">
<pdfaSchema:schema>PDF/UA identification</pdfaSchema:schema>
<pdfaSchema:namespaceURI>http://www.aiim.org/pdfua/ns/id/</pdfaSchema:namespaceURI>
<pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>
<pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource">
<pdfaProperty:name>part</pdfaProperty:name>
<pdfaProperty:valueType>Integer</pdfaProperty:valueType>
<pdfaProperty:category>internal</pdfaProperty:category>
<pdfaProperty:description>The part of ISO 14289 that the file follows</pdfaProperty:description>
</rdf:li></rdf:Seq></pdfaSchema:property>
</rdf:li></rdf:Bag></pdfaExtension:schemas></rdf:Description>"""
END = b"</rdf:RDF>"


def finish_tags(_document: Any, pdf: Any) -> None:
    """Complete the file just before WeasyPrint writes it."""
    elements = [each for each in pdf.objects if isinstance(each, dict) and each.get("Type") == "/StructElem"]
    for element in elements:
        if element["S"] == "/TR":
            _scope_headers(pdf, element)
        elif any(kid["Type"] == "/OBJR" for kid in _kids(pdf, element)):
            element["S"] = "/Link"  # markup within a link is given a link of its own, but not the tag
    _cut_spans_at_page_ends(pdf, [each for each in elements if each["S"] == "/Table"])
    if "Metadata" in pdf.catalog and _is_accessible(elements):
        metadata = _object(pdf, pdf.catalog["Metadata"])
        metadata.stream = [metadata.stream[0].replace(END, CLAIM + END)]


def _scope_headers(pdf: Any, row: Any) -> None:
    """Replace WeasyPrint's lists of each cell's headers, which go wrong where a header spans columns."""
    cells = _kids(pdf, row, "/TH", "/TD")
    in_head = _object(pdf, row["P"])["S"] == "/THead" or all(cell["S"] == "/TH" for cell in cells)
    for cell in cells:
        cell.pop("ID", None)
        cell["A"].pop("Headers", None)
        if cell["S"] == "/TH":
            cell["A"]["Scope"] = "/Column" if in_head else "/Row"


def _cut_spans_at_page_ends(pdf: Any, tables: list[Any]) -> None:
    """Each page's part of a table is tagged as a table, in which every row must cover every column."""
    cut: list[tuple[int, int]] = []  # the rows still to cover, and the columns, of each cell that was cut
    for table in tables:
        rows = [row for body in _kids(pdf, table, "/TBody") for row in _kids(pdf, body, "/TR")]
        for height, width in cut if rows else ():
            blank = type(table)({"Type": "/StructElem", "S": "/TD", "P": rows[0].reference})
            blank["A"] = type(table)({"O": "/Table", "RowSpan": height, "ColSpan": width})
            pdf.add_object(blank)
            rows[0]["K"].insert(0, blank.reference)
        cut = []
        for top, row in enumerate(rows):
            for spans in (cell["A"] for cell in _kids(pdf, row, "/TH", "/TD")):
                if (beyond := top + spans.get("RowSpan", 1) - len(rows)) > 0:
                    spans["RowSpan"] -= beyond
                    cut.insert(0, (beyond, spans.get("ColSpan", 1)))


def _is_accessible(elements: list[Any]) -> bool:
    """A user's template may have a picture without alt text, or skip a level of heading."""
    levels = [int(each["S"][2]) for each in elements if each["S"][:2] == "/H"]
    described = all("Alt" in each for each in elements if each["S"] == "/Figure")
    return described and all(level <= before + 1 for before, level in pairwise([0, *levels]))


def _kids(pdf: Any, element: Any, *tags: str) -> list[Any]:
    """List an element's children, or only those with one of the tags."""
    kids = (_object(pdf, kid) for kid in element["K"] if isinstance(kid, bytes))
    return [kid for kid in kids if not tags or kid.get("S") in tags]


def _object(pdf: Any, reference: bytes) -> Any:
    return pdf.objects[int(reference.split()[0])]
