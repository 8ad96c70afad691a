// Downloads, and what the other scripts share. Without scripts, the page is still there to read.

const data = JSON.parse(document.getElementById("data").textContent);
const PNG_SCALE = 3;
const MOST_PIXELS = 16e6; // The largest canvas that a phone allows.

function decode(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return new Blob([bytes]);
}

function inflate(base64) {
  return new Response(decode(base64).stream().pipeThrough(new DecompressionStream("gzip"))).blob();
}

function onClick(selector, act) {
  document.addEventListener("click", (event) => {
    const button = event.target.closest(selector);
    if (button) act(button);
  });
}

function save(blob, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function asPng(image) {
  const { naturalWidth: width, naturalHeight: height } = image;
  const scale = Math.min(PNG_SCALE, Math.sqrt(MOST_PIXELS / (width * height)));
  const canvas = document.createElement("canvas");
  canvas.width = width * scale;
  canvas.height = height * scale;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

// These are the bytes of the folder's own CSV files, in which no cell runs as a formula.
onClick("[data-csv]", async ({ dataset }) => {
  save(await inflate(data.tables[dataset.csv]), `${dataset.csv}.csv`);
});

onClick("[data-image]", async (button) => {
  const figure = button.closest("figure");
  const image = figure.querySelector("img");
  const kind = button.dataset.image;
  const blob = kind === "png" ? await asPng(image) : decode(image.src.split(",")[1]);
  save(blob, `${figure.dataset.file}.${kind}`);
});

// On a phone, a figure keeps a size that can be read and scrolls sideways, unless it is fitted.
onClick(".fit", (button) => {
  button.ariaPressed = String(button.closest("figure").classList.toggle("fitted"));
});

