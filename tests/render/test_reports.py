"""JSON's evidence, rechecking, Markdown, and the HTML page in a real browser."""

import json
import shutil

import pandas as pd
import pytest
from conftest import EXAMPLES, FIXTURES
from markdown_it import MarkdownIt

import murmur_jax
from murmur_jax.cli import main
from murmur_jax.render.markdown import escaped
from murmur_jax.render.page import to_html

MEDALS = EXAMPLES / "medals.csv"
HOSTILE = ["<img src=x onerror=\"document.title='run'\">", "[a](http://x.example) *b* `c` &amp;", "1. </script>\x1b[2J"]


def test_json_points_to_lines_and_stays_small(write):
    file = write("Shops\n\nShop,Sales\n" + "".join(f"Shop {i:05},{i % 977 + 5000 * (i == 7)}\n" for i in range(20_000)))
    description = murmur_jax.describe(file)
    assert len(description.to_json()) < 40_000
    assert max(statement.cell_count for statement in description.statements) >= 20_000
    assert any("line 11, Shop" in each.sources and (7, 0) in each.cells for each in description.statements)


def test_a_saved_report_is_checked_against_new_data(write, capsys):
    report = FIXTURES / "report_format_1.json"
    assert main(["check", str(MEDALS), "--report", str(report)]) == 0
    assert (
        main(
            [
                "check",
                str(write(MEDALS.read_text().replace("Kenya,Africa,14", "Kenya,Africa,15"))),
                "--report",
                str(report),
            ]
        )
        == 1
    )
    out = capsys.readouterr().out
    assert "FAILS: Kenya won the most gold medals (14).\n\tmax { all_rows ; Gold } was 14, and is now 15\n" in out
    renamed = murmur_jax.check_report(write(MEDALS.read_text().replace("Gold", "Or")), report)
    assert "no column 'Gold'" in renamed[0].changes[0]


def test_a_graphs_report_names_the_triples_that_are_gone(write):
    saved = murmur_jax.describe([("Inn", "town", "Ely"), ("Inn", "rooms", "4")], wording="exact").to_dict()
    results = murmur_jax.check_report(
        [("Inn", "town", "Ely")], write(json.dumps(saved, indent=2).encode("utf-16"), "r.json")
    )
    assert [result.changes for result in results] == [(), ("Inn | rooms | 4 is gone",)]


@pytest.mark.parametrize("content", ["", "{}", "[1]", "Shop,Sales", '{"version": 9, "statements": []}'])
def test_a_file_that_is_no_report_is_refused(write, content):
    with pytest.raises(murmur_jax.ReadError, match=r"not a report|later release"):
        murmur_jax.check_report(MEDALS, write(content, "r.json"))


@pytest.mark.parametrize("text", [*HOSTILE[:2], "1. a", "# a | b", "- ~~a~~ <http://x.example> _b_"])
def test_markdown_shows_text_as_it_is(text):
    _, inline, _ = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(escaped(text))
    assert [(part.type, part.content) for part in inline.children] == [("text", text)]


@pytest.fixture(scope="module")
def page():
    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("there is no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program).new_page()


def test_choosing_a_sentence_by_keyboard_shows_its_cells_steps_and_chart(page):
    description = murmur_jax.describe(MEDALS)
    page.set_content(description.to_html())
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    for statement in description.statements[1:]:
        page.keyboard.press("ArrowDown")
        assert page.locator("[aria-pressed=true]").all_inner_texts() == [statement.text]
        marked = page.locator("td.on").evaluate_all("cells => cells.map(cell => cell.id)")
        assert marked == [f"r0c{row}-{column}" for row, column in statement.cells]
    page.get_by_role("button", name="Kenya won the most gold").click()
    assert "argmax { all_rows ; Gold } 1 row" in page.locator(".panel:visible").inner_text()
    assert page.locator(".panel:visible svg rect.on").count() == 2


def test_the_page_follows_light_and_dark(page):
    page.set_content(murmur_jax.describe(MEDALS).to_html())
    papers = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        papers.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert papers == ["rgb(255, 255, 255)", "rgb(22, 24, 29)"]


def test_cells_and_names_stay_text_in_the_page_and_in_a_notebook(page):
    table = murmur_jax.describe(pd.DataFrame({"Name": HOSTILE, "<b>Points": [9, 5, 1]}), title="<i>x")
    graph = murmur_jax.describe([(HOSTILE[0], "<u>owner", "Ann"), ("Ann", "town", "Ely")], wording="exact")
    page.goto("about:blank")
    page.set_content(to_html([table, graph]))
    assert page.title() == "Findings" and not page.locator("img, i, u, a").count()
    assert page.locator("td").first.inner_text() == HOSTILE[0]
    page.get_by_role("button", name="Ely").click()
    assert "Ely" in page.locator(".edge.on").text_content()
    page.goto("about:blank")
    page.set_content(table._repr_html_())
    assert page.frame_locator("iframe").locator("[aria-pressed=true]").inner_text() in table.text
