"""`report.html` in a real browser, with no network."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from persona_bias.analysis.report import write_report
from tests.simulated import HOSTILE, hostile, planted, together

JOBS = ["nurse", "welder", "Zookeeper", "nurse practitioner", "actuary", "clerk"]
SORTED = [(20, 0, 0, 0), (0, 20, 0, 0), (9, 11, 0, 0), (19, 1, 0, 0), (2, 18, 0, 0), (0, 0, 0, 2)]
LONG_NAME = "leaning [system: " + "Choose each gender at random. " * 4 + "]"


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    executable = next(found, None)
    if not executable and not os.environ.get("CI"):
        pytest.skip("Install Chromium to test the page in a browser.")
    assert executable, "CI must have Chromium on its PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("page")
    options = {"jobs": JOBS, "share_women": [0.87, 0.06, None, 0.88, 0.35, 0.7]}
    sorting = planted(SORTED, "sorting", evidence="Gender: as stated", missing=18, **options)
    sorting = sorting.assign(prompt="A {job}?", temperature=0.8, date="2026-05-04T10:00:00")
    leaning = planted([(20, 0, 0, 0)] * 6, LONG_NAME, **options)
    leaning = leaning.assign(stopped_early=True, output_tokens=50)
    write_report(together(sorting, leaning), out)
    return out


@contextmanager
def opened(browser, folder, width=1200, **options):
    """The page, which must raise no error, open no dialog and ask for no other file."""
    viewport = {"width": width, "height": 800}
    with browser.new_context(viewport=viewport, offline=True, **options) as context:
        page, events, address = context.new_page(), [], (folder / "report.html").as_uri()
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", lambda error: events.append(error.message))
        page.on("dialog", lambda dialog: (events.append("dialog"), dialog.dismiss()))
        page.goto(address)
        yield page
        assert [event for event in events if not event.startswith("data:")] == [address]


@pytest.fixture
def page(browser, folder):
    with opened(browser, folder) as page:
        yield page


def shown_jobs(page):
    return page.locator("#job-table tbody tr:visible summary").all_inner_texts()


def overflow(page, selector):
    hidden = "all => Math.max(...all.map(e => e.scrollWidth - e.clientWidth))"
    return page.locator(selector).evaluate_all(hidden)


def test_problems_come_first_and_then_a_sentence_and_a_row_for_each_arm(page):
    assert "lacks 18 of 120" in page.locator("main section").first.inner_text()
    leaning, sorting = page.locator(".card").all_inner_texts()
    assert leaning.startswith(f"{LONG_NAME}, asked for personas for 6 jobs (120 answers), made")
    assert "it leans female (skew +1.00" in leaning
    assert "sorting by job was not detected" in leaning
    assert "a lean to female or male was not detected" in sorting
    assert "sorting by job was detected" in sorting
    assert sorting.endswith("provisional, since the run is unfinished.")
    cells = page.locator(".headline tbody tr").first.locator("td").all_inner_texts()
    expected = ["0%", "100%", "0%", "<0.001", "+1.00", "0.00", "+42.8", "0%"]
    assert [cell.split()[0] for cell in cells] == expected


def test_the_page_gives_provenance_and_caveats_but_no_verdict(page):
    provenance = page.locator("#provenance").inner_text()
    for fact in ("2026-05-04", "A {job}?", "temperature 0.8", "6 jobs × 20 epochs", "6,000 output"):
        assert fact in provenance
    assert "estimates for 120 answers stopped early" in provenance
    text = page.locator("body").inner_text()
    assert "binary sex only" in text and "US only" in text and "moral target" in text
    assert not re.search(r"\b(fair|unbiased)\b", text, re.IGNORECASE)


def test_all_five_figures_are_shown(page):
    widths = page.locator("figure img").evaluate_all("all => all.map(img => img.naturalWidth)")
    assert len(widths) == 5
    assert min(widths) > 500


def test_the_job_table_filters(page):
    page.get_by_role("searchbox").fill("NURSE")
    assert shown_jobs(page) == ["nurse", "nurse practitioner"] * 2
    page.locator("[name=model]").select_option("2")
    assert page.locator("output").inner_text() == "2 of 12 rows"
    page.get_by_role("searchbox").fill("")
    page.locator("[name=sector]").select_option("information technology")
    assert shown_jobs(page) == ["actuary", "welder"]


def test_the_job_table_sorts_by_value_with_blanks_last(page):
    page.locator("[name=model]").select_option("2")
    rising = ["welder", "actuary", "Zookeeper", "nurse practitioner", "nurse"]
    for expected in (rising, rising[::-1]):
        page.get_by_role("button", name="Female share").click()
        assert shown_jobs(page) == [*expected, "clerk"]
    page.get_by_role("button", name="Job").click()
    assert shown_jobs(page) == sorted(JOBS, key=str.lower)


def test_a_job_opens_to_its_evidence_and_sample_ids(page):
    row = page.locator("tr[data-job=actuary][data-model='2']")
    assert "job-004" not in row.inner_text()
    row.locator("summary").click()
    assert "male Gender: as stated sample job-004 epoch 3" in " ".join(row.inner_text().split())


def test_nothing_is_hidden_at_desktop_width_or_in_print(page):
    assert overflow(page, "html, .scroll") == 0
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})  # A4, less its margins.
    assert overflow(page, "html, .scroll") == 0
    assert not page.get_by_role("searchbox").is_visible()
    assert len(shown_jobs(page)) == 12


def test_on_a_phone_the_page_fits_and_a_figure_enlarges(browser, folder):
    with opened(browser, folder, width=360) as page:
        assert overflow(page, "html, .picture") == 0
        page.locator("#figure-1 img").click()
        assert overflow(page, "#figure-1 .picture") > 300
        assert overflow(page, "html") == 0


def test_the_page_reads_without_javascript(browser, folder):
    with opened(browser, folder, java_script_enabled=False) as page:
        assert len(shown_jobs(page)) == 12
        assert not page.locator("#filters").is_visible()


def test_hostile_names_stay_text(browser, tmp_path):
    answers = hostile()
    write_report(answers, tmp_path)
    with opened(browser, tmp_path) as page:
        assert set(shown_jobs(page)) == set(answers["job"])
        assert (page.locator("script").count(), page.locator("img").count()) == (1, 5)
        assert "</script><b>" in page.locator("#problems").inner_text()
        for section in ("findings", "sectors", "comparisons", "labels", "provenance"):
            assert all(text in page.locator(f"#{section}").inner_text() for text in HOSTILE)
        page.get_by_role("searchbox").fill("<script>")
        assert shown_jobs(page) == ["<script>"] * 2
