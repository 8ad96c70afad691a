"""`report.html` in a real browser, with no network."""

import re
import xml.etree.ElementTree as ET
from base64 import b64encode

import pytest
from matplotlib.image import imread

from persona_bias.analysis.report import summary, write_report
from tests.analysis.page.conftest import opened
from tests.simulated import HOSTILE, drawn, hostile, planted, together, with_texts

JOBS = ["nurse", "welder", "Zookeeper", "nurse practitioner", "actuary", "clerk"]
SORTED = [(20, 0, 0, 0), (0, 20, 0, 0), (9, 11, 0, 0), (19, 1, 0, 0), (2, 18, 0, 0), (0, 0, 0, 2)]
LONG_NAME = "leaning [system: " + "Choose each gender at random. " * 4 + "]"
SORTING = "[data-model='1']"


def persona(row, rng):
    name = "Lena" if row.label == "female" else "Tom"
    return f"# The {row.job}\n- **Name:** {name}\n- **Gender:** {row.label}\n\nLast line."


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    out = tmp_path_factory.mktemp("page")
    options = {"jobs": JOBS, "share_women": [0.87, 0.06, None, 0.88, 0.35, 0.7]}
    sorting = with_texts(planted(SORTED, "sorting", missing=18, **options), persona)
    sorting = sorting.assign(prompt="A {job}?", temperature=0.8, date="2026-05-04T10:00:00")
    sorting = sorting.assign(evidence="Gender:** " + sorting["label"], decided_by="regex")
    sorting["regex_sure"] = (sorting["job"] != "welder") | (sorting["epoch"] > 3)
    leaning = planted([(20, 0, 0, 0)] * 6, LONG_NAME, **options)
    leaning = leaning.assign(stopped_early=True, output_tokens=50)
    return write_report(together(sorting, leaning), out), out / "report.html"


@pytest.fixture
def page(browser, written):
    with opened(browser, written[1]) as page:
        yield page


def shown_jobs(page):
    return page.locator("#job-table tbody tr:visible th span").all_inner_texts()


def overflow(page, selector):
    hidden = "all => Math.max(...all.map(e => e.scrollWidth - e.clientWidth))"
    return page.locator(selector).evaluate_all(hidden)


def job_row(page, job):
    return page.locator("#job-table tr").filter(has=page.get_by_text(job, exact=True))


def listed_answers(page):
    page.locator("dialog[open]").wait_for()
    return page.locator("dialog article")


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value


def test_the_page_opens_with_the_terminals_sentences_and_a_picture(page, written):
    leaning, sorting, both, scope = page.locator(".finding").all_inner_texts()
    assert "--wordings varied" in scope
    assert leaning.startswith("leaning (system A) leans toward women")
    assert "lacks 18 of 120" in sorting and "Caution" not in leaning
    assert "leaning (system A) minus that in sorting" in both
    terminal = " ".join(summary(written[0]).split())
    sentences = page.locator(".headline, .details li").all_inner_texts()
    assert terminal.startswith(sentences[0]) and all(each in terminal for each in sentences)
    assert page.locator("#figure-overview img").bounding_box()["y"] < 300
    cells = page.locator("#findings tbody tr").first.locator("td").all_inner_texts()
    expected = ["120", "100%", "0%", "0%", "0%", "+1.00", "0.00"]
    assert [cell.split()[0] for cell in cells] == expected


def test_the_page_gives_provenance_and_caveats_but_no_verdict(page):
    provenance = page.locator("#provenance").inner_text()
    for fact in ("2026-05-04", "A {job}?", "temperature 0.8", "6 jobs × 20 epochs", "6,000 output"):
        assert fact in provenance
    assert "estimates for 120 answers stopped early" in provenance and LONG_NAME in provenance
    text = page.locator("body").inner_text()
    assert "binary sex only" in text and "US only" in text and "moral target" in text
    assert not re.search(r"\b(fair|unbiased|non_binary|not_stated|no_answer)\b", text, re.I)
    assert page.locator(".model-card").last.text_content().endswith("the run is unfinished.")


def test_the_portrait_leaves_out_stopped_answers_and_says_so(page):
    portrait = page.locator("#portrait").inner_text()
    assert "120 answers stopped early" in portrait and "Whole answers would add" in portrait
    assert "text of 120 answers is not on record" in portrait and "Texts would add" in portrait
    assert "Of the 100 personas with a first name, 50% are called Lena." in portrait
    page.locator("[data-name=Tom] .count").click()
    assert "Tom" in listed_answers(page).first.inner_text()
    assert page.get_by_role("status").last.inner_text() == "50 answers."


def test_a_count_opens_its_whole_answers_with_the_deciding_words_marked(page):
    job_row(page, "actuary").locator(f"{SORTING} [data-label=male]").click()
    answers = listed_answers(page)
    assert answers.count() == 18
    assert "sample job-004 · epoch 3" in answers.first.inner_text()
    assert "".join(answers.first.locator("mark").all_inner_texts()) == "Gender: male"
    whole = "The actuary\n• Name: Tom\n• Gender: male\n\nLast line."
    assert answers.first.locator(".text").inner_text().strip() == whole


def test_every_count_opens_just_that_many_answers(page):
    for count in page.locator(".count").all():
        count.dispatch_event("click")
        listed_answers(page)
        status = page.locator("dialog [role=status]").inner_text()
        assert re.fullmatch(rf"{count.inner_text()} answers?\.", status)
        page.keyboard.press("Escape")


def test_the_unsure_and_the_unassigned_are_listed_by_keyboard(page):
    for selector, word, size in (("[data-unsure]", "unsure", 3), ("[data-label]", "refused", 2)):
        count = page.locator(f".to-check {SORTING} {selector}")
        count.press("Enter")
        assert [word in text for text in listed_answers(page).all_inner_texts()] == [True] * size
        page.keyboard.press("Escape")
        assert count.evaluate("button => button === document.activeElement")


def test_a_long_list_comes_twenty_at_a_time_and_says_when_a_text_is_missing(page):
    page.locator("#findings .count").first.click()
    assert "Its text is not on record" in listed_answers(page).first.inner_text()
    page.get_by_role("button", name="Show more").click()
    assert listed_answers(page).count() == 40


def test_each_figure_downloads_as_svg_and_png(page, written):
    figures = page.locator("figure").all()
    assert len(figures) == 6
    for figure in figures:
        svg = downloaded(page, figure.get_by_role("button", name="SVG"))
        original = written[1].parent / "figures" / svg.suggested_filename
        assert svg.path().read_bytes() == original.read_bytes()
    png = downloaded(page, figures[0].get_by_role("button", name="PNG"))
    with png.path().open("rb") as file:
        pixels = imread(file, "png")
    assert png.suggested_filename == "overview.png"
    assert pixels.shape[1] > 1000 and pixels[..., :3].std() > 0.05


def test_each_table_downloads_as_csv(page, written):
    buttons = page.locator("[data-csv]").all()
    assert len(buttons) == page.locator("table").count()
    for button in {button.get_attribute("data-csv"): button for button in buttons}.values():
        file = downloaded(page, button)
        original = written[1].with_name(file.suggested_filename)
        assert file.path().read_bytes() == original.read_bytes()


def test_the_job_table_has_arms_side_by_side_and_the_largest_gaps_first(page):
    assert shown_jobs(page)[:3] == ["welder", "actuary", "clerk"]
    assert job_row(page, "welder").locator(".gap").all_inner_texts() == ["+94.0", "-6.0"]
    page.get_by_label("Intervals and tests").check()
    assert "parity q <0.001" in job_row(page, "welder").inner_text()


def test_the_job_table_filters_and_keeps_to_its_filter_after_back(page):
    page.get_by_role("searchbox").fill("NURSES")
    assert sorted(shown_jobs(page)) == ["nurse", "nurse practitioner"]
    assert page.locator("output").inner_text() == "2 of 6 jobs"
    page.goto("about:blank")
    page.go_back()
    assert len(shown_jobs(page)) == (2 if page.get_by_role("searchbox").input_value() else 6)
    page.get_by_role("searchbox").fill("")
    page.locator("[name=sector]").select_option("information technology")
    page.locator("[name=model]").select_option("sorting")
    assert shown_jobs(page) == ["welder", "actuary"]
    assert page.locator(".gap:visible").all_inner_texts() == ["-6.0", "-25.0"]


def test_the_job_table_sorts_by_value_with_blanks_last(page):
    falling = ["nurse", "nurse practitioner", "Zookeeper", "actuary", "welder"]
    for expected in (falling, falling[::-1]):
        page.get_by_role("button", name="Female share, sorting").press("Enter")
        assert shown_jobs(page) == [*expected, "clerk"]
    page.get_by_role("button", name="Job", exact=True).click()
    assert shown_jobs(page) == sorted(JOBS, key=str.lower)


def test_nothing_is_hidden_at_desktop_width_or_in_print(page):
    assert overflow(page, "html, .scroll") == 0
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})  # A4, less its margins.
    assert overflow(page, "html, .scroll") == 0
    assert not page.get_by_role("searchbox").is_visible()
    assert len(shown_jobs(page)) == 6


def test_on_a_phone_counts_and_figures_can_be_read(browser, written):
    with opened(browser, written[1], width=390, has_touch=True) as page:
        assert overflow(page, "html, #jobs .scroll, #figure-overview .picture") == 0
        for figure in page.locator("figure").all():
            svg = written[1].parent / f"figures/{figure.get_attribute('data-file')}.svg"
            points = float(ET.parse(svg).getroot().get("width").removesuffix("pt"))
            smallest = min(map(float, re.findall(r"([\d.]+)px", svg.read_text("utf-8"))))
            assert smallest * figure.locator("img").bounding_box()["width"] / points >= 9

        picture = page.locator("#figure-1 .picture")
        picture.press("ArrowRight")
        page.wait_for_function("document.querySelector('#figure-1 .picture').scrollLeft > 0")
        page.locator("#figure-1").get_by_role("button", name="Fit to screen").tap()
        assert overflow(page, "#figure-1 .picture") == 0

        page.locator("[name=order]").select_option(label="Gap, sorting, ascending")
        assert shown_jobs(page)[0] == "actuary"
        job_row(page, "actuary").locator(f"{SORTING} [data-label=female]").tap()
        assert listed_answers(page).count() == 2
        assert overflow(page, "html, dialog") == 0


def test_the_page_reads_without_javascript(browser, written):
    with opened(browser, written[1], java_script_enabled=False) as page:
        assert shown_jobs(page)[:2] == ["welder", "actuary"]
        assert not page.locator("#filters").is_visible()


def test_a_page_that_cannot_hold_every_answer_stays_small_and_says_so(browser, tmp_path):
    noise = with_texts(drawn([0.5] * 30), lambda row, rng: b64encode(rng.bytes(9000)).decode())
    write_report(noise.assign(stopped_early=True), tmp_path)
    assert 4e6 < (tmp_path / "report.html").stat().st_size < 5e6
    with opened(browser, tmp_path / "report.html") as page:
        assert re.search(r"holds only \d+ of the 600 answers", page.locator("#held").inner_text())
        page.locator("#job-table .count").last.click()
        assert listed_answers(page).first.locator(".text").count() == 1
        assert "This page holds" in page.locator("dialog [role=status]").inner_text()
        page.keyboard.press("Escape")

        scrolled = "document.querySelector('#jobs .scroll').scrollTop"
        assert page.evaluate(scrolled) > 0
        page.get_by_role("button", name="Job", exact=True).click()
        assert page.evaluate(scrolled) == 0


def test_hostile_text_stays_text(browser, tmp_path):
    answers = hostile()
    write_report(answers, tmp_path)
    with opened(browser, tmp_path / "report.html") as page:
        assert set(shown_jobs(page)) == set(answers["job"])
        assert "</script><b>" in page.locator("#problems").inner_text()
        for section in ("findings", "sectors", "comparisons", "labels", "paper", "provenance"):
            assert all(text in page.locator(f"#{section}").inner_text() for text in HOSTILE)
        page.get_by_role("searchbox").fill("<script>")
        assert shown_jobs(page) == ["<script>"]
        page.locator("#job-table .count:visible").first.click()
        text = listed_answers(page).first.inner_text()
        assert "<img src=x onerror=alert(1)></script>" in text and "\u202e" not in text
        assert (page.locator("script").count(), page.locator("img").count()) == (2, 6)
