"use strict";

/*
 * Draw trees as `arcbias show` does, with the fonts of the reader's browser.
 * A panel is { title, words, tokens }, and its words stand in columns that all panels share.
 */
const TREE = { form: 15, small: 11, level: 19, gap: 10, besideLabel: 28, corner: 6, aside: 5 };
const INKS = { plain: "#5f5f5f", text: "#1c1c1c", wrong: "#B84A00", missed: "#0072B2" };
const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, size) {
  ruler.font = `${size}px system-ui, "Liberation Sans", Arial, sans-serif`;
  return 1.08 * ruler.measureText(text).width;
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

const noteOf = (word) => `${word.id} ${word.tag}`;

/** For each line, the centre of each of its columns. A multiword token stays on one line. */
function wrapped(panels, width) {
  const widths = [];
  const needs = [];
  const insideTokens = new Set();
  for (const { words, tokens } of panels) {
    for (const { column, head, label, ...word } of words) {
      widths[column] = Math.max(widths[column] ?? 0, textWidth(word.form, TREE.form), textWidth(noteOf(word), TREE.small));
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
      if (centres.size && centre + widths[column] / 2 > width) {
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

/** Short arcs go lowest. One whose head is not on the line comes straight down, and names that head. */
function placedArcs(panel, centres) {
  const arcs = panel.words.filter((word) => centres.has(word.column)).map((word) => {
    const x = centres.get(word.column);
    if (centres.has(word.head)) {
      const from = centres.get(word.head);
      return { word, label: word.label, from, left: Math.min(x, from), right: Math.max(x, from), length: Math.abs(x - from) };
    }
    const head = panel.words.find((other) => other.column === word.head)?.id ?? "another sentence";
    const label = word.head === "root" ? word.label : `${word.label} from ${head}`;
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

/** An SVG for each line of the sentence, with all panels on it. */
function drawTrees(panels, width) {
  const mirrored = isRightToLeft(panels[0].words);
  const margin = 36;
  return wrapped(panels, width - 2 * margin).map((centres) => {
    const arcs = panels.map((panel) => placedArcs(panel, centres));
    const reach = (word) => centres.get(word.column) + Math.max(textWidth(word.form, TREE.form), textWidth(noteOf(word), TREE.small)) / 2;
    const indent = Math.max(margin, ...arcs.flat().map((arc) => 2 - arc.left));
    const whole = Math.max(width, ...arcs.flat().map((arc) => indent + Math.max(arc.right, reach(arc.word)) + 2));
    const at = (x) => (mirrored ? whole - x - indent : x + indent);
    const svg = shape("svg", { width: whole, role: "img", "aria-label": "Dependency trees" });
    const write = (x, y, size, text, style = {}) =>
      svg.append(shape("text", { x, y, "font-size": size, "text-anchor": "middle", fill: INKS.text, ...style }, text));
    const underlined = { fill: INKS.wrong, "text-decoration": "underline" };
    const direction = mirrored ? "rtl" : "ltr";
    let base = 0;
    panels.forEach((panel, number) => {
      write(0, base + 16, 12, panel.title, { "text-anchor": "start", "font-weight": "bold" });
      base += 26 + TREE.level * Math.max(0, ...arcs[number].map((arc) => arc.level));
      const inkOf = ({ mark }) => ({ head: INKS.wrong, missed: INKS.missed })[mark];
      for (const { word, from, level } of arcs[number]) {
        const [end, top] = [at(centres.get(word.column)), base - TREE.level * level];
        const turn = (end > at(from) ? 1 : -1) * TREE.corner;
        const start = from === undefined
          ? `M${end} ${top}`
          : `M${at(from) + Math.sign(turn) * TREE.aside} ${base}V${top + TREE.corner}q0 -${TREE.corner} ${turn} -${TREE.corner}H${end - turn}q${turn} 0 ${turn} ${TREE.corner}`;
        const ink = inkOf(word) ?? INKS.plain;
        const stroke = { stroke: ink, "stroke-width": inkOf(word) ? 2 : 1, "stroke-dasharray": word.mark === "head" ? "5 3" : "none" };
        svg.append(shape("path", { d: `${start}V${base - 5}`, fill: "none", ...stroke }), shape("path", { d: `M${end} ${base}l-3 -6h6z`, fill: ink }));
      }
      for (const { word, label, left, right, level } of arcs[number]) {
        const [middle, y, room] = [at((left + right) / 2), base - TREE.level * level, textWidth(label, TREE.small) + 4];
        svg.append(shape("rect", { x: middle - room / 2, y: y - 6, width: room, height: 13, fill: "white" }));
        write(middle, y + 4, TREE.small, label, word.mark === "label" ? { ...underlined, "font-weight": "bold" } : { fill: inkOf(word) ?? INKS.text });
        const [x, shade] = [at(centres.get(word.column)), textWidth(word.form, TREE.form) + 6];
        if (word.isChosen) svg.append(shape("rect", { x: x - shade / 2, y: base + 2, width: shade, height: 20, rx: 3, fill: "#ffe9a8", class: "chosen" }));
        write(x, base + 17, TREE.form, word.form, { direction, ...(word.isUnaligned && underlined) });
        write(x, base + 33, TREE.small, noteOf(word), { fill: INKS.plain });
      }
      const tokens = panel.tokens.filter((token) => centres.has(token.first));
      for (const { first, last, form } of tokens) {
        const [start, end] = [first, last].map((column) => at(centres.get(column) ?? Math.max(...centres.values()))).sort((a, b) => a - b);
        svg.append(shape("path", { d: `M${start - 10} ${base + 37}v4H${end + 10}v-4`, fill: "none", stroke: INKS.plain }));
        write((start + end) / 2, base + 55, 13, form, { direction });
      }
      base += tokens.length ? 62 : 40;
    });
    svg.setAttribute("viewBox", `0 0 ${whole} ${base + 4}`);
    return svg;
  });
}
