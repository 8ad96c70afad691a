// An answer's headings and bold text. It only ever becomes text nodes, so no markup in it can act.

function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function rendered(text) {
  const body = element("div", "text");
  body.dir = "auto";
  for (const line of text.replace(/\n{3,}/g, "\n\n").split("\n")) {
    const heading = line.match(/^#{1,6} +(.*)/);
    const parts = (heading?.[1] ?? line.replace(/^( *)[-*] /, "$1• ")).split(/\*\*(.+?)\*\*/);
    const nodes = parts.map((part, at) => (at % 2 ? element("b", "", part) : part));
    body.append(element("span", heading ? "heading" : "", ...nodes), "\n");
  }
  return body;
}

// A quote may lack the markup that the answer has, so only its words are looked for.
function findQuote(quote, text) {
  const words = quote.match(/[\p{L}\p{N}♀♂]+/gu)?.slice(0, 80);
  if (!words) return null;
  const pattern = words.join("[^\\p{L}\\p{N}]*");
  const edge = "[\\p{sc=Latin}\\p{N}]"; // So that "he" is not found in "The".
  const exact = new RegExp(`(?<!${edge})${pattern}(?!${edge})`, "u");
  return exact.exec(text) ?? new RegExp(exact, "iu").exec(text);
}

function mark(body, quote) {
  const found = findQuote(quote, body.textContent);
  if (!found) return;
  const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  const ranges = [];
  for (let offset = 0; walker.nextNode(); offset += walker.currentNode.length) {
    const node = walker.currentNode;
    const start = Math.max(found.index - offset, 0);
    const end = Math.min(found.index + found[0].length - offset, node.length);
    if (start >= end) continue;
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    ranges.push(range);
  }
  for (const range of ranges) range.surroundContents(element("mark"));
}

