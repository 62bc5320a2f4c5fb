"use strict";

/* Lines of trees as a file. The LaTeX is that of drawing/trees/tikz.py, whose constants the page holds. */
const PAPER_WIDTH = 560 + 2 * TREE.margin;

function treesAsSvg(title, lines, mirrored) {
  const width = Math.max(...lines.map((line) => drawLine(line, 0, mirrored).viewBox.baseVal.width));
  const svg = shape("svg", { "font-family": TREE_FONT }, shape("title", {}, title), shape("rect", { width: "100%", height: "100%", fill: "white" }));
  let top = 0;
  for (const part of lines.map((line) => drawLine(line, width, mirrored))) {
    svg.append(shape("g", { transform: `translate(8 ${top})` }, ...part.childNodes));
    top += part.viewBox.baseVal.height;
  }
  const [wide, high] = [Math.ceil(width) + 16, top];
  for (const [name, value] of Object.entries({ width: wide, height: high, viewBox: `0 0 ${wide} ${high}` })) svg.setAttribute(name, value);
  return new XMLSerializer().serializeToString(svg);
}

function treesAsLatex(title, lines, mirrored) {
  const tikz = embedded("tikz");
  const text = (plain) => [...plain].map((letter) => tikz.escapes[letter] ?? letter).join("").replaceAll("…", "\\dots{}");

  function dependency({ title: heading, words: inOrder, tokens, arcs }, centres) {
    const words = mirrored ? inOrder.toReversed() : inOrder;
    const number = (column) => 1 + words.findIndex((word) => word.column === column);
    const forms = words.map((word, place) => {
      const form = text(mirrored ? `\u200f${word.form}\u200f` : word.form);
      const cell = word.isUnaligned ? `{\\textcolor{wrongarc}{\\underline{${form}}}}` : `{${form}}`;
      const next = words[place + 1];
      if (!next) return `${cell} \\\\`;
      const room = Math.abs(centres.get(next.column) - centres.get(word.column)) - (widthOf(word) + widthOf(next)) / 2 - 6;
      return `${cell} \\&[${Math.round(tikz.pointsPerPixel * Math.max(0, room))}pt] `;
    });
    const edges = arcs.map(({ word, from, label, level }) => {
      const options = `edge height=${tikz.pointsPerLevel * level + (from === undefined ? 4 : 0)}pt${tikz.styles[word.mark ?? 0]}`;
      if (from === undefined) return `  \\deproot[${options}]{${number(word.column)}}{${text(label)}}`;
      return `  \\depedge[${options}${label ? "" : ", hide label"}]{${number(word.head)}}{${number(word.column)}}{${text(label)}}`;
    });
    const brackets = tokens.filter(({ last }) => number(last)).map(({ first, last, form }) => {
      const [left, right] = [number(first), number(last)].sort((one, other) => one - other);
      return `  \\draw (\\wordref{2}{${left}}.south west) -- (\\wordref{2}{${right}}.south east) node[midway, below] {${text(form)}};`;
    });
    return [
      `\\noindent\\textbf{${text(heading)}}\\par\\nopagebreak`,
      `\\noindent${mirrored ? "\\hspace*{\\fill}%" : ""}`,
      tikz.begin,
      "  \\begin{deptext}[column sep=0pt]",
      `    ${forms.join("")}`,
      `    ${words.map((word) => `{\\tiny ${text(noteOf(word))}}`).join(" \\& ")} \\\\`,
      "  \\end{deptext}",
      ...edges,
      ...brackets,
      "\\end{dependency}\\par",
    ];
  }

  const body = lines.flatMap(({ centres, trees }) => trees.flatMap((tree) => dependency(tree, centres)));
  return [tikz.preamble, `% ${title.replace(/\s+/g, " ")}`, ...tikz.opening, ...body, "\\endgroup", ""].join("\n");
}
