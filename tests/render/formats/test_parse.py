from reportgen.render.formats.blocks import Heading, Paragraph, Span, plain
from reportgen.render.formats.parse import parse_blocks, parse_text


def test_white_space_is_as_a_browser_shows_it():
    text = parse_text(" a\n <b> b </b> c <small> d </small> <br> ")
    assert text == (Span("a "), Span("b ", bold=True), Span("c"), Span("\n"), Span("d", small=True))


def test_loose_text_becomes_paragraphs_and_decoration_is_dropped():
    html = (
        '<section id="s"><h2>T</h2>one<div>two<span class="dot">x</span></div>three<p class="screen-only">y'
    )
    assert parse_blocks(html) == [
        Heading(2, (Span("T"),), "s"),
        *(Paragraph((Span(words),)) for words in ("one", "two", "three")),
    ]


def test_the_contents_keep_their_links():
    assert parse_blocks('<nav><ul><li><a href="#s">T</a></ul></nav>') == []


def test_a_decorative_column_goes_even_where_a_cell_spans_it():
    (table,) = parse_blocks("""<table>
        <thead><tr><th>A<th>B<td class="visual"><th>C</thead>
        <tr><th rowspan="2">a<td>b<td class="visual">gauge<td>c
        <tr><td colspan="2">undefined<td>d
        <tr><td colspan="4">all</table>""")

    assert [[(plain(cell.text), cell.columns, cell.continued) for cell in row] for row in table.body] == [
        [("a", 1, False), ("b", 1, False), ("c", 1, False)],
        [("a", 1, True), ("undefined", 1, False), ("d", 1, False)],
        [("all", 3, False)],
    ]


def test_two_header_rows_give_one_heading_for_each_column():
    (table,) = parse_blocks(
        '<table><thead><tr><th rowspan="2">A<th colspan="2">B<tr><th>x<th>y</thead><tr><td>1<td>2<td>3'
    )
    assert list(map(plain, table.headings())) == ["A", "B x", "B y"]
