"""What an own template may hold, as Markdown and Word give it."""

import io

import docx
import lxml.html
import pytest
from markdown_it import MarkdownIt

from reportgen.render import render
from tests.support.studies import evaluate, outcomes

CODE = "def f():\n    return '```' < 1\n\n# | *x* @me"
TEMPLATE = """{% extends builtin %}{% block closing %}
<details><summary>Log &lt;i&gt; for @me</summary>Folded words
<pre>
CODE</pre>
<details open><p>Inner words</p></details></details>
<center><table><caption>Sign-off</caption>
<tr><th>Role</th><th>Name</th></tr><tr><td>Owner</td><td>A|B</td></tr>
<tr><td colspan="2">Spanning words</td></tr><tr><td colspan="" rowspan="0">Odd span</td><td>z</td></tr>
</table></center>
<table><tr><td>Key</td><td>Value</td></tr></table>
<ul><li>Item<table><tr><td>left</td><td>right</td></tr></table><pre>one\n two</pre></li></ul>
{% endblock %}""".replace("CODE", CODE.replace("<", "&lt;"))
WORDS = ["Log <i> for @me", "Folded words", "Inner words", "Sign-off", "A|B", "Spanning words", "Odd span"]
WORDS += ["Key", "Value", "left · right", "one\n\xa0two"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "report.html").write_text(TEMPLATE)
    results = evaluate(folder, outcomes(8, 4, 2, 36), report="release")
    return render(results, ["md", "docx"], templates=folder).files


def test_details_code_and_tables_survive_in_markdown(files):
    shown = MarkdownIt("commonmark").enable("table").render(files["report.md"].decode())
    page = lxml.html.fromstring(shown.replace("<br>", "\n"))

    assert [words for words in WORDS if words not in page.text_content()] == []
    assert page.xpath("//details/summary/code/text()") == ["@me"]
    assert page.xpath("//details/pre/code/text()") == [CODE + "\n"]
    assert page.xpath("//details/details[@open]/p/text()") == ["Inner words"]
    assert page.xpath("//table[not(ancestor::details)][.//td = 'Owner']/thead//th/text()") == ["Role", "Name"]


def test_word_loses_none_of_their_text(files):
    file = docx.Document(io.BytesIO(files["report.docx"]))
    cells = [cell for table in file.tables for row in table.rows for cell in row.cells]
    text = "\n".join(part.text for part in [*file.paragraphs, *cells])

    assert [words for words in [*WORDS, CODE] if words not in text] == []
