"""The page of `--report`, as Chromium shows it. Set SCREENSHOTS to a folder to get pictures."""

import json
import os
import re
import subprocess
from itertools import combinations
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

CLICKS = 120_000
SCRIPT = """\
clicks = LOAD 'clicks.tsv' AS (user:chararray, url:chararray, ms:int);
users = LOAD 'users.tsv' AS (name:chararray, country:chararray);
timed = FILTER clicks BY ms IS NOT NULL;
known = JOIN timed BY user, users BY name;
by_country = GROUP known BY country;
totals = FOREACH by_country GENERATE group, COUNT(known) AS clicks,
    AVG(known.ms) AS mean_ms;
slowest = ORDER timed BY ms DESC, url;
STORE totals INTO 'totals';
STORE slowest INTO 'slowest';
"""

# Each would end the element or attribute that holds it, were it not escaped.
MARKUP = '</code></pre></title></svg>"><img src=x><script>document.title=1</script>&amp;'
SHORT_MARKUP = '"></code><img src=x><script>x=1</script>&amp;'


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM")
    if not program:
        pytest.fail("set CHROMIUM to the path that scripts/browser-env prints", pytrace=False)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Fails the test if the page asks for anything but itself, or if the browser complains."""
    context = browser.new_context(viewport={"width": 1280, "height": 800}, offline=True)
    page, requests, complaints = context.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    yield page
    address = page.url.partition("#")[0]
    context.close()
    assert requests == [address]
    assert complaints == []


def run(pigiron, folder, script, *options, name="daily.pig", fails=False):
    (folder / name).write_text(script)
    finished = subprocess.run(
        [pigiron, *options, "--report", "run.html", "--report", "run.json", name],
        cwd=folder,
        env={"HOME": str(folder)},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert (finished.returncode != 0) == fails, finished.stderr
    return (folder / "run.html").as_uri()


@pytest.fixture(scope="module")
def daily(pigiron, tmp_path_factory):
    """The folder of a run with a hot key, values that are no numbers, and a sort that spills."""
    folder = tmp_path_factory.mktemp("daily")
    with (folder / "clicks.tsv").open("w") as clicks:
        for n in range(CLICKS):
            user = "guest" if n % 2 else f"user{n % 1000}"
            ms = "n/a" if n % 1000 == 16 else n * 7919 % 5000
            clicks.write(f"{user}\t/{'section/' * 25}{n}\t{ms}\n")
    names = ["guest", *(f"user{n}" for n in range(1000))]
    (folder / "users.tsv").write_text("".join(f"{it}\tc{n % 7}\n" for n, it in enumerate(names)))
    run(pigiron, folder, SCRIPT, "-Dpigiron.memory.limit=16m")
    return folder


@pytest.fixture
def daily_page(page, daily):
    page.goto((daily / "run.html").as_uri())
    return page


def table(page, title):
    """The rows under a heading, each by the names of the columns."""
    section = page.locator("section", has=page.get_by_role("heading", name=title))
    names = section.locator("th").all_inner_texts()
    rows = section.locator("tbody tr").all()
    return [dict(zip(names, row.locator("td").all_inner_texts(), strict=True)) for row in rows]


def box(page, alias):
    """The first in the graph, as a STORE has the alias of its input."""
    named = page.locator(".alias", has_text=re.compile(f"^{alias}$"))
    return page.locator(".step", has=named).first


def screenshot(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


def test_the_page_sums_up_the_run(daily_page):
    assert daily_page.locator("h1").inner_text() == "daily.pig"
    assert daily_page.locator(".outcome").inner_text() == "Succeeded"
    names, values = (daily_page.locator(tag).all_inner_texts() for tag in ["dt", "dd"])
    totals = dict(zip(names, values, strict=True))
    assert totals["Rows read"] == "121,001"
    assert totals["Rows stored"] == "119,887"
    assert re.fullmatch(r"[\d.]+ MB", totals["Spilled"])


def test_the_graph_shows_rows_time_memory_and_spill(daily_page):
    rows = {"clicks": "120,000", "users": "1,001", "timed": "119,880", "by_country": "7"}
    for alias, count in rows.items():
        assert f"{count} rows" in box(daily_page, alias).locator("text").all_text_contents()
    costs = box(daily_page, "slowest").locator(".costs").text_content()
    assert re.fullmatch(r"[\d.]+ m?s · [\d.]+ .B · [\d.]+ .B spilled", costs)


def test_the_table_and_the_json_agree(daily_page, daily):
    (job,) = json.loads((daily / "run.json").read_text())["jobs"]
    for row, step in zip(table(daily_page, "Steps"), job["steps"], strict=True):
        assert (row["Line"], row["Alias"]) == (str(step["line"]), step["alias"])
        assert row["Statement"].startswith(step["statement"])
        for column, field in [("Rows", "rows"), ("Memory", "memory_bytes")]:
            assert row[column][0].isdigit() == bool(step[field])
        assert row["Spilled"][0].isdigit() == bool(step["spilled_bytes"])
        assert step["rows"] is None or row["Rows"] == f"{step['rows']:,}"


def test_steps_lie_below_their_inputs_and_apart(daily_page, daily):
    (job,) = json.loads((daily / "run.json").read_text())["jobs"]
    frames = [it.bounding_box() for it in daily_page.locator(".step rect:not(.share)").all()]
    for frame, step in zip(frames, job["steps"], strict=True):
        assert all(frames[at]["y"] + frames[at]["height"] < frame["y"] for at in step["inputs"])
    for a, b in combinations(frames, 2):
        assert abs(a["x"] - b["x"]) > a["width"] or abs(a["y"] - b["y"]) > a["height"]


def test_text_stays_within_its_step(daily_page):
    for step in daily_page.locator(".step").all():
        frame = step.locator("rect").first.bounding_box()
        for text in step.locator("text:not(:empty)").all():
            extent = text.bounding_box()
            assert extent["x"] + extent["width"] <= frame["x"] + frame["width"], text.text_content()


def test_a_step_leads_to_its_statement(daily_page):
    box(daily_page, "known").click()
    assert "JOIN timed BY user" in daily_page.locator("tr:has(:target)").inner_text()


def test_skewed_keys_are_listed_and_flagged(daily_page):
    (skew,) = [row for row in table(daily_page, "Skewed keys") if row["Step"] == "known"]
    assert (skew["Rows of"], skew["Key"]) == ("timed", "guest")
    # The share is that of a sample.
    assert 40 <= int(skew["Share"].rstrip("%")) <= 60
    assert box(daily_page, "known").locator(".flag").text_content() == "skew"


def test_conversion_failures_have_an_example_and_its_place(daily_page):
    (failure,) = table(daily_page, "Values that did not convert")
    assert failure.pop("Found in").endswith("clicks.tsv line 17")
    assert failure == {
        "Step": "clicks",
        "Field": "ms",
        "Problem": "not of type int, so null",
        "Count": "120",
        "First example": "n/a",
    }


@pytest.mark.parametrize(
    ("name", "scheme", "width"),
    [("light", "light", 1280), ("dark", "dark", 1280), ("narrow", "light", 390)],
)
def test_the_page_suits_the_screen(daily_page, name, scheme, width):
    daily_page.emulate_media(color_scheme=scheme)
    daily_page.set_viewport_size({"width": width, "height": 800})
    screenshot(daily_page, name)
    assert daily_page.evaluate("document.documentElement.scrollWidth") <= width
    background = daily_page.evaluate("getComputedStyle(document.body).backgroundColor")
    is_dark = max(map(int, re.findall(r"\d+", background))) < 128
    assert is_dark == (scheme == "dark")


def test_each_step_names_its_operator(pigiron, page, tmp_path):
    (tmp_path / "in").write_text("1\n2\n3\n")
    script = """L = LOAD 'in';
F = FILTER L BY $0 > 1;
SPLIT F INTO two IF $0 == 2, rest OTHERWISE;
g = group two all;
STORE g INTO 'out';"""
    page.goto(run(pigiron, tmp_path, script))
    operators = page.locator(".operator").all_text_contents()
    assert operators == ["LOAD", "FILTER", "SPLIT", "GROUP", "STORE"]


def test_each_dump_is_a_job(pigiron, page, tmp_path):
    (tmp_path / "in").write_text("1\n2\n3\n")
    page.goto(run(pigiron, tmp_path, "a = LOAD 'in'; DUMP a; b = FILTER a BY $0 > 1; DUMP b;"))
    assert table(page, "Job 1 of 2")[-1]["Rows"] == "3"
    assert table(page, "Job 2 of 2")[-1]["Rows"] == "2"


def test_a_failed_store_is_marked(pigiron, page, tmp_path):
    (tmp_path / "in").write_text("yesterday\n")
    script = """a = LOAD 'in' AS (day:chararray);
b = FOREACH a GENERATE ToDate(day, 'yyyy-MM-dd');
STORE b INTO 'out';"""
    page.goto(run(pigiron, tmp_path, script, fails=True))
    screenshot(page, "failed")
    assert page.locator(".outcome").inner_text().startswith("Failed with exit code")
    assert page.locator(".step.failed").count() == 1
    assert "yesterday" in table(page, "Steps")[-1]["Statement"]


def assert_has_no_foreign_elements(page):
    assert page.locator("script, img").count() == 0


def test_markup_in_data_names_and_statements_stays_text(pigiron, page, tmp_path):
    name = '"><img src=x>&amp;'
    others = "".join(f"key{n}\t{n}\n" for n in range(500))
    (tmp_path / f"{name}.tsv").write_text(f"{SHORT_MARKUP}\t{SHORT_MARKUP}\n" * 500 + others)
    script = f"""a = LOAD '{name}.tsv' AS (key:chararray, n:int);
b = FILTER a BY key != '{MARKUP}';
g = GROUP b BY key;
STORE g INTO '{name}.out';"""
    page.goto(run(pigiron, tmp_path, script, name=f"{name}.pig"))
    screenshot(page, "markup")
    assert_has_no_foreign_elements(page)
    assert page.title().startswith(f"{name}.pig")
    assert page.locator("h1").inner_text() == f"{name}.pig"
    assert table(page, "Skewed keys")[0]["Key"] == SHORT_MARKUP
    (failure,) = table(page, "Values that did not convert")
    assert failure["First example"] == SHORT_MARKUP
    assert f"{name}.tsv" in failure["Found in"]
    steps = table(page, "Steps")
    assert MARKUP in steps[1]["Statement"]
    assert steps[-1]["Statement"].endswith(f"{name}.out")
    assert MARKUP in box(page, "b").locator("title").text_content()
    assert page.locator("td span").first.get_attribute("title") == f"{name}.pig"


def test_markup_in_an_error_stays_text(pigiron, page, tmp_path):
    page.goto(run(pigiron, tmp_path, f"a = FILTER absent BY '{MARKUP}' == '';", fails=True))
    screenshot(page, "mistake")
    assert_has_no_foreign_elements(page)
    assert MARKUP in page.locator(".error").inner_text()
