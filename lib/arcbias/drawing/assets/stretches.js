"use strict";

/* Cut a long sentence down to the stretches around its chosen words, each of which fits one line. */
const MOST_STRETCHES = 3;

/** The panels with only some columns, and … for what is left out. An arc from there goes, unless it is marked or chosen. */
function cutTo(panels, kept, size) {
  const places = new Map();
  const gaps = [];
  for (let column = 0; column < size; column++) {
    if (kept.has(column)) places.set(column, places.size + gaps.length);
    else if (!column || kept.has(column - 1)) gaps.push({ column: places.size + gaps.length, id: "", tag: "", form: "…", head: null, label: "" });
  }
  return panels.map((panel) => {
    const headOf = (word) => (typeof word.head !== "number" ? word.head : places.get(word.head) ?? (word.mark || word.isChosen ? nameOfHead(panel, word) : null));
    const words = panel.words.filter((word) => kept.has(word.column)).map((word) => ({ ...word, column: places.get(word.column), head: headOf(word) }));
    const tokens = panel.tokens.filter(({ first, last }) => places.get(last) - places.get(first) === last - first);
    return {
      title: panel.title,
      words: [...words, ...gaps].sort((one, other) => one.column - other.column),
      tokens: tokens.map(({ first, last, form }) => ({ first: places.get(first), last: places.get(last), form })),
    };
  });
}

/** The `stretches`, each as panels, and how many chosen words are `left` for the whole sentence. */
function stretchesOf(panels, width) {
  const words = panels.flatMap((panel) => panel.words);
  const size = 1 + Math.max(...words.map((word) => word.column));
  const columnsOf = (test) => [...new Set(words.filter(test).map((word) => word.column))].sort((one, other) => one - other);
  const withHeads = (column) => [column, ...words.filter((word) => word.column === column && typeof word.head === "number").map((word) => word.head)];
  const around = (column) => [...withHeads(column), column - 1, column + 1];
  const stretches = [];
  let waiting = columnsOf((word) => word.isChosen);
  do {
    const first = waiting[0] ?? 0;
    let kept = new Set(waiting.length ? withHeads(first) : [0]);
    const add = (columns) => {
      const more = new Set([...kept, ...columns.filter((column) => column >= 0 && column < size)]);
      const fits = more.size === kept.size || wrapped(cutTo(panels, more, size), width).length === 1;
      if (fits) kept = more;
      return fits;
    };
    add(around(first));
    const shown = [first];
    for (const column of waiting.slice(1)) {
      if (!add(around(column))) break;
      shown.push(column);
    }
    // A head that is itself changed, as when two words swap places, shows its own head too.
    columnsOf((word) => word.mark && kept.has(word.column)).forEach((column) => add(withHeads(column)));
    const core = [...kept];
    const distance = (column) => Math.min(...core.map((each) => Math.abs(each - column)));
    [...Array(size).keys()].sort((one, other) => distance(one) - distance(other)).every((column) => add([column]));
    stretches.push(cutTo(panels, kept, size));
    waiting = waiting.filter((column) => !withHeads(column).every((each) => kept.has(each)));
  } while (waiting.length && stretches.length < MOST_STRETCHES);
  return { stretches, left: waiting.length };
}
