"use strict";
const answers = JSON.parse(document.getElementById("answers").textContent);
const storageKey = `persona-bias review ${document.body.dataset.sheet}`;
const labels = {};
let at = 0;

// Some browsers deny a local file its storage. The reviewer must then know not to reload.
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    document.getElementById("storage").textContent =
      "This browser keeps nothing for this page. Download the sheet before you close or reload it.";
  }
}

function show() {
  const { id, text } = answers[at];
  const pane = document.getElementById("answer");
  pane.textContent = text;
  pane.scrollTop = 0;
  for (const button of document.querySelectorAll("[data-label]")) {
    button.setAttribute("aria-pressed", button.dataset.label === labels[id]);
  }
  const done = answers.filter((answer) => labels[answer.id]).length;
  const state = done === answers.length ? "All are labelled. Press D to download the sheet." : `${done} labelled.`;
  document.getElementById("progress").textContent = `Answer ${at + 1} of ${answers.length}. ${state}`;
}

function move(steps) {
  at = Math.min(Math.max(at + steps, 0), answers.length - 1);
}

// The apostrophe keeps a spreadsheet from running a text as a formula.
function cell(text) {
  const guard = /^'*(?:[\t\r]|\s*[=+\-@])/.test(text) ? "'" : "";
  return `"${guard}${text.replaceAll('"', '""')}"`;
}

function save() {
  const rows = answers.map(({ id, text }) => `${id},${cell(text)},${labels[id] ?? ""}\r\n`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["id,text,label\r\n", ...rows], { type: "text/csv" }));
  link.download = "review-labelled.csv";
  link.click();
}

const actions = {
  back: () => move(-1),
  skip: () => move(1),
  clear: () => delete labels[answers[at].id],
  save,
};

function press(button) {
  if (button.dataset.label) {
    labels[answers[at].id] = button.dataset.label;
    move(1);
  } else {
    actions[button.dataset.action]();
  }
  withStorage((storage) => storage.setItem(storageKey, JSON.stringify({ labels, at })));
  show();
}

const buttons = [...document.querySelectorAll("button")];
for (const button of buttons) button.addEventListener("click", () => press(button));
document.addEventListener("keydown", (event) => {
  const button = buttons.find(({ dataset }) => dataset.key === event.key.toLowerCase());
  // A key that is held down would label answers unread.
  if (!button || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  press(button);
});

withStorage((storage) => {
  const saved = JSON.parse(storage.getItem(storageKey) ?? "{}");
  Object.assign(labels, saved.labels);
  at = saved.at ?? 0;
});
show();
document.getElementById("answer").focus();
