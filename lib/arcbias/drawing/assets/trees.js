"use strict";

/*
 * Draw trees as `arcbias show` does, with the fonts of the reader's browser.
 * A panel is { title, words, tokens }, and its words stand in columns that all panels share.
 * A word's `head` is a column, or "root", or null for no arc, or else text that names the head.
 */
const { sizes: TREE_SIZES, inks: INKS, marks: MARK } = JSON.parse(document.getElementById("tree-style").textContent);
const TREE = { ...TREE_SIZES, margin: 36 };
const TREE_FONT = 'system-ui, "Liberation Sans", Arial, sans-serif';
const ruler = document.createElement("canvas").getContext("2d");
const measured = new Map();

function textWidth(text, size) {
  if (!measured.has(text)) {
    ruler.font = `${TREE.form}px ${TREE_FONT}`;
    measured.set(text, (1.08 * ruler.measureText(text).width) / TREE.form);
  }
  return size * measured.get(text);
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function isRightToLeft(words) {
  const letters = words.flatMap((word) => word.form.match(/\p{L}/gu) ?? []);
  const scripts = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
  return 2 * letters.filter((letter) => scripts.test(letter)).length > letters.length;
}

const noteOf = (word) => `${word.id} ${word.tag}`.trim();
const widthOf = (word) => Math.max(textWidth(word.form, TREE.form), textWidth(noteOf(word), TREE.small));

/** For each line, the centre of each of its columns. A multiword token stays on one line. */
function wrapped(panels, width) {
  const widths = [];
  const needs = [];
  const insideTokens = new Set();
  for (const { words, tokens } of panels) {
    for (const word of words) {
      const { column, head, label } = word;
      widths[column] = Math.max(widths[column] ?? 0, widthOf(word));
      if (typeof head === "number") {
        (needs[Math.max(head, column)] ??= []).push([Math.min(head, column), textWidth(label, TREE.small) + TREE.besideLabel]);
      }
    }
    for (const { first, last } of tokens) for (let column = first + 1; column <= last; column++) insideTokens.add(column);
  }
  const lines = [];
  for (let start = 0; start < widths.length; start += lines.at(-1).size) {
    const centres = new Map();
    for (let column = start, edge = 0; column < widths.length; column++) {
      const apart = (needs[column] ?? []).map(([other, room]) => (centres.get(other) ?? -Infinity) + room);
      const centre = Math.max(edge + widths[column] / 2, ...apart);
      if (centres.size && centre + widths[column] / 2 > width - 2 * TREE.margin) {
        let end = column;
        while (insideTokens.has(end)) end--;
        for (; end > start && end < column; end++) centres.delete(end);
        break;
      }
      centres.set(column, centre);
      edge = centre + widths[column] / 2 + TREE.gap;
    }
    lines.push(centres);
  }
  return lines;
}

const nameOfHead = (panel, { head }) => (typeof head === "number" ? String(panel.words.find((word) => word.column === head).id) : head);

/** Short arcs go lowest. One whose head is not on the line comes straight down, and names that head. */
function placedArcs(panel, words, centres) {
  const arcs = words.filter((word) => word.head !== null).map((word) => {
    const x = centres.get(word.column);
    if (centres.has(word.head)) {
      const from = centres.get(word.head);
      return { word, label: word.label, from, left: Math.min(x, from), right: Math.max(x, from), length: Math.abs(x - from) };
    }
    const label = word.head === "root" ? word.label : `${word.label} from ${nameOfHead(panel, word)}`;
    const half = textWidth(label, TREE.small) / 2 + 2;
    return { word, label, left: x - half, right: x + half, length: Number.MAX_VALUE };
  });
  arcs.sort((one, other) => one.length - other.length);
  for (const arc of arcs) {
    const below = arcs.filter((other) => other.level && other.left < arc.right && arc.left < other.right);
    arc.level = 1 + Math.max(0, ...below.map((other) => other.level));
  }
  return arcs;
}

/** Each line has its `centres` and its `trees`. Panels that agree on a line are one tree there. */
function linesOf(panels, width) {
  return wrapped(panels, width).map((centres) => {
    const trees = new Map();
    for (const panel of panels) {
      const words = panel.words.filter((word) => centres.has(word.column));
      const tokens = panel.tokens.filter((token) => centres.has(token.first));
      const content = JSON.stringify([words.map(({ column, form, tag, head, label }) => [column, form, tag, head, label]), tokens]);
      if (trees.has(content)) trees.get(content).title += ` and ${panel.title}`;
      else if (words.length) trees.set(content, { title: panel.title, words, tokens, arcs: placedArcs(panel, words, centres) });
    }
    return { centres, trees: [...trees.values()] };
  });
}

function drawLine({ centres, trees }, width, mirrored) {
  const allArcs = trees.flatMap((tree) => tree.arcs);
  const indent = Math.max(TREE.margin, ...allArcs.map((arc) => 2 - arc.left));
  const ends = [...allArcs.map((arc) => arc.right), ...trees.flatMap((tree) => tree.words.map((word) => centres.get(word.column) + widthOf(word) / 2))];
  const whole = Math.max(width, indent + Math.max(...ends) + 2, ...trees.map((tree) => 1.1 * textWidth(tree.title, 12)));
  const at = (x) => (mirrored ? whole - x - indent : x + indent);
  const svg = shape("svg", { width: whole, role: "img", "aria-label": "Dependency trees" });
  const write = (x, y, size, text, style = {}) =>
    svg.append(shape("text", { x, y, "font-size": size, "text-anchor": "middle", fill: INKS.text, ...style }, text));
  const underlined = { fill: INKS.wrong, "text-decoration": "underline" };
  const inkOf = ({ mark }) => (mark & MARK.head ? INKS.wrong : mark & MARK.noted ? INKS.noted : undefined);
  const direction = mirrored ? "rtl" : "ltr";
  let base = 0;
  for (const { title, words, tokens, arcs } of trees) {
    write(0, base + 16, 12, title, { "text-anchor": "start", "font-weight": "bold" });
    base += 26 + TREE.level * Math.max(0, ...arcs.map((arc) => arc.level));
    for (const { word, from, level } of arcs) {
      const [end, top] = [at(centres.get(word.column)), base - TREE.level * level];
      const turn = (end > at(from) ? 1 : -1) * TREE.corner;
      const start = from === undefined
        ? `M${end} ${top}`
        : `M${at(from) + Math.sign(turn) * TREE.aside} ${base}V${top + TREE.corner}q0 -${TREE.corner} ${turn} -${TREE.corner}H${end - turn}q${turn} 0 ${turn} ${TREE.corner}`;
      const ink = inkOf(word) ?? INKS.plain;
      const stroke = { stroke: ink, "stroke-width": inkOf(word) ? 2 : 1, "stroke-dasharray": word.mark & MARK.head ? "5 3" : "none" };
      svg.append(shape("path", { d: `${start}V${base - 5}`, fill: "none", ...stroke }), shape("path", { d: `M${end} ${base}l-3 -6h6z`, fill: ink }));
    }
    for (const { word, label, left, right, level } of arcs) {
      const [middle, y, room] = [at((left + right) / 2), base - TREE.level * level, textWidth(label, TREE.small) + 4];
      svg.append(shape("rect", { x: middle - room / 2, y: y - 6, width: room, height: 13, fill: "white" }));
      write(middle, y + 4, TREE.small, label, word.mark & MARK.label ? { ...underlined, "font-weight": "bold" } : { fill: inkOf(word) ?? INKS.text });
    }
    for (const word of words) {
      const [x, shade] = [at(centres.get(word.column)), textWidth(word.form, TREE.form) + 6];
      if (word.isChosen) svg.append(shape("rect", { x: x - shade / 2, y: base + 2, width: shade, height: 20, rx: 3, fill: "#ffe9a8", class: "chosen" }));
      write(x, base + 17, TREE.form, word.form, { direction, ...(word.isUnaligned && underlined) });
      write(x, base + 33, TREE.small, noteOf(word), { fill: INKS.plain });
    }
    for (const { first, last, form } of tokens) {
      const [start, end] = [first, last].map((column) => at(centres.get(column) ?? Math.max(...centres.values()))).sort((a, b) => a - b);
      svg.append(shape("path", { d: `M${start - 10} ${base + 37}v4H${end + 10}v-4`, fill: "none", stroke: INKS.plain }));
      write((start + end) / 2, base + 55, 13, form, { direction });
    }
    base += tokens.length ? 62 : 40;
  }
  svg.setAttribute("viewBox", `0 0 ${whole} ${base + 4}`);
  return svg;
}
