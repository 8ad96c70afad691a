// Filtering and sorting the table of every job.

const table = document.getElementById("job-table");
const filters = document.getElementById("filters");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const PLURALS = [[/s$/, ""], [/es$/, ""], [/ies$/, "y"], [/ves$/, "fe"], [/men$/, "man"]];

function holds(jobTitle, word) {
  const singulars = PLURALS.map(([ending, singular]) => word.replace(ending, singular));
  return [word, ...singulars.filter((form) => form.length > 2)].some((form) =>
    jobTitle.toLowerCase().includes(form),
  );
}

function filter() {
  const { job, model, sector, tests, shown } = filters.elements;
  const words = job.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const named = words.every((word) => holds(data.jobs[row.dataset.job], word));
    row.hidden = !(named && ["", row.dataset.inSector].includes(sector.value));
  }
  for (const cell of table.querySelectorAll("[data-model]")) {
    cell.hidden = !["", cell.dataset.model].includes(model.value);
  }
  table.classList.toggle("tests", tests.checked);
  const count = rows.filter((row) => !row.hidden).length;
  shown.value = `${count.toLocaleString("en")} of ${rows.length.toLocaleString("en")} jobs`;
}

function sort(column, direction) {
  for (const heading of headings) heading.ariaSort = null;
  headings[column].ariaSort = direction;
  filters.elements.order.value = `${column} ${direction}`;
  const sign = direction === "ascending" ? 1 : -1;
  const compare = column ? (a, b) => a - b : new Intl.Collator().compare;
  const keyed = rows.map((row) => ({
    row,
    key: column ? row.cells[column].dataset.sort : data.jobs[row.dataset.job],
  }));
  // Blanks go last in either direction.
  keyed.sort((a, b) => !a.key - !b.key || sign * compare(a.key, b.key));
  table.tBodies[0].replaceChildren();
  for (const { row } of keyed) table.tBodies[0].append(row);
  table.parentElement.scrollTop = 0;
}

headings.forEach((heading, column) => {
  heading.addEventListener("click", () => {
    const [first, second] = column ? ["descending", "ascending"] : ["ascending", "descending"];
    sort(column, heading.ariaSort === first ? second : first);
  });
  // A phone shows no headings, and has this list in their place.
  const name = heading.firstElementChild.ariaLabel;
  for (const direction of ["descending", "ascending"]) {
    filters.elements.order.add(new Option(`${name}, ${direction}`, `${column} ${direction}`));
  }
});

filters.addEventListener("input", ({ target }) => {
  if (target.name === "order") {
    const [column, direction] = target.value.split(" ");
    sort(Number(column), direction);
  }
  filter();
  if (target.name !== "tests") table.parentElement.scrollTop = 0;
});
filters.addEventListener("submit", (event) => event.preventDefault());
addEventListener("pageshow", filter);

const sizeOfGap = table.querySelector(".size");
if (sizeOfGap) sort(sizeOfGap.cellIndex, "descending");
filter();
