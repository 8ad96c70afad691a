// Without this script, everything on the page is still there to read.

// On a phone, a figure is shown whole, and a tap makes it large enough to read.
for (const picture of document.querySelectorAll(".picture")) {
  picture.addEventListener("click", () => picture.classList.toggle("enlarged"));
}

const table = document.getElementById("job-table");
const filters = document.getElementById("filters");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const TEXT_COLUMNS = [0, 2];

function filter() {
  const { job, model, sector, shown } = filters.elements;
  const words = job.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    row.hidden = !(
      words.every((word) => row.dataset.job.toLowerCase().includes(word)) &&
      ["", row.dataset.model].includes(model.value) &&
      ["", row.dataset.sector].includes(sector.value)
    );
  }
  const count = rows.filter((row) => !row.hidden).length;
  shown.value = `${count.toLocaleString("en")} of ${rows.length.toLocaleString("en")} rows`;
}

function sort(column) {
  const ascending = headings[column].ariaSort !== "ascending";
  for (const heading of headings) heading.ariaSort = null;
  headings[column].ariaSort = ascending ? "ascending" : "descending";
  const compare = TEXT_COLUMNS.includes(column) ? new Intl.Collator().compare : (a, b) => a - b;
  const keyed = rows.map((row) => {
    const cell = row.cells[column];
    return { row, key: cell.dataset.sort ?? cell.textContent };
  });
  // Blanks go last in either direction.
  keyed.sort((a, b) => !a.key - !b.key || (ascending ? 1 : -1) * compare(a.key, b.key));
  const sorted = new DocumentFragment();
  table.tBodies[0].replaceChildren();
  for (const { row } of keyed) sorted.append(row);
  table.tBodies[0].append(sorted);
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sort(column)));
filters.addEventListener("input", filter);
filters.addEventListener("submit", (event) => event.preventDefault());
filters.hidden = false;
filter();
