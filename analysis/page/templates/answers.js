// The answers behind a count.

const dialog = document.getElementById("answers");
const AT_A_TIME = 20;
const FACTS = ["model", "sector", "job", "label", "unsure", "name", "age"];
const DECIDERS = { edit: "a person's edit", review: "a person's review" };
let held; // Inflated when it is first needed.
let waiting = [];

async function heldAnswers() {
  const lines = (await (await inflate(data.answers)).text()).split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

// What a count counts is said by the data- attributes on it and around it.
function wanted(button) {
  const facts = FACTS.map((fact) => [fact, button.closest(`[data-${fact}]`)?.dataset[fact]]);
  return Object.fromEntries(facts.filter(([, value]) => value !== undefined));
}

function matches(answer, facts) {
  return Object.entries(facts).every(([fact, value]) =>
    fact === "label" ? value.split(" ").includes(answer.label) : String(answer[fact]) === value,
  );
}

function title({ model, sector, job, label, unsure, name, age }) {
  const labels = label?.split(" ").map((each) => data.labels[each]);
  const parts = [data.models[model], data.sectors[sector], data.jobs[job], labels?.join(", ")];
  return [...parts, unsure && "unsure", name, age && `aged ${age}`].filter(Boolean).join(" · ");
}

function card(answer) {
  const about = [
    data.jobs[answer.job],
    answer.unsure && "unsure",
    answer.stopped_early && "stopped early",
    answer.cut_off && "cut off by the token cap",
    answer.sample_id && `sample ${answer.sample_id}`,
    answer.epoch !== null && `epoch ${answer.epoch}`,
    answer.log,
  ];
  const label = element("b", `label ${answer.label}`, data.labels[answer.label]);
  const facts = element("p", "about", label, about.filter(Boolean).join(" · "));
  const article = element("article", "", facts);
  if (answer.decided_by || answer.evidence) {
    const by = DECIDERS[answer.decided_by] ?? `the ${answer.decided_by || "reader"}`;
    const quote = answer.evidence ? `, from “${answer.evidence.replaceAll("**", "")}”` : "";
    article.append(element("p", "about", `Decided by ${by}${quote}`));
  }
  if (answer.error) article.append(element("p", "caveat", `The request failed: ${answer.error}`));
  if (answer.text) {
    article.append(rendered(answer.text));
    mark(article.lastChild, answer.evidence);
  } else {
    const why = answer.left_out ? "did not fit on this page, and is in answers.csv" : "is not on record";
    article.append(element("p", "note", `Its text ${why}.`));
  }
  return article;
}

function showMore() {
  const cards = waiting.splice(0, AT_A_TIME).map(card);
  dialog.querySelector(".list").append(...cards);
  dialog.querySelector(".more").hidden = !waiting.length;
  return cards;
}

onClick(".count", async (button) => {
  held ??= heldAnswers();
  const facts = wanted(button);
  waiting = (await held).filter((answer) => matches(answer, facts));
  const [here, all] = [waiting.length.toLocaleString("en"), button.textContent];
  dialog.querySelector("h2").textContent = title(facts);
  dialog.querySelector("[role=status]").textContent =
    here === all
      ? `${all} ${all === "1" ? "answer" : "answers"}.`
      : `This page holds ${here} of these ${all} answers. answers.csv has them all.`;
  dialog.querySelector(".list").replaceChildren();
  showMore();
  dialog.showModal();
  dialog.scrollTop = 0;
});

onClick("#answers .more", () => {
  const [first] = showMore();
  first.tabIndex = -1;
  first.focus();
});

