"use strict";

/* The list of sentences that sentences.html lays out: each one's figure, and the pagers. */
const MOST_NOTES_IN_VIEW = 12;

/** A sentence's `caption`, its `notes` and any `otherNotes`, and its trees: a stretch at first, and all on demand. */
function sentenceFigure({ caption, notes = [], otherNotes = [], panels }, width) {
  const mirrored = isRightToLeft(panels[0].words);
  const button = (text, onclick) => element("button", { type: "button", onclick }, text);
  const list = (texts) => element("ul", {}, ...texts.map((text) => element("li", {}, text)));
  const [drawing, rest] = [element("div"), element("p", { className: "byline" })];
  let isWhole = false;

  function lines(room) {
    const whole = linesOf(panels, room);
    if (isWhole || whole.length === 1) return whole;
    return stretchesOf(panels, room).stretches.flatMap((stretch) => linesOf(stretch, room));
  }

  const isLong = wrapped(panels, width).length > 1;
  const toggle = button("", () => ((isWhole = !isWhole), redraw()));
  function redraw() {
    const left = isLong && !isWhole ? stretchesOf(panels, width).left : 0;
    drawing.replaceChildren(...lines(width).map((line) => drawLine(line, width, mirrored)));
    Object.assign(toggle, { hidden: !isLong, textContent: isWhole ? "Only the stretch" : "Whole sentence" });
    Object.assign(rest, { hidden: !left, textContent: `The whole sentence has ${counted(left, "more chosen word")}.` });
  }
  redraw();

  const buttons = element("span", { className: "downloads" }, toggle,
    button("SVG", () => save(caption, "svg", treesAsSvg(caption, lines(width), mirrored))),
    button("LaTeX", () => save(caption, "tex", treesAsLatex(caption, lines(PAPER_WIDTH), mirrored))));
  const heading = element("figcaption", {}, buttons, element("b", {}, caption), list(notes.slice(0, MOST_NOTES_IN_VIEW)));
  const folded = [...notes.slice(MOST_NOTES_IN_VIEW), ...otherNotes];
  if (folded.length) heading.append(element("details", {}, element("summary", {}, counted(folded.length, "more difference")), list(folded)));
  const words = panels[0].words.flatMap(({ form, isChosen }) => [isChosen ? element("mark", {}, form) : form, " "]);
  if (isLong) heading.append(element("p", { className: "wording", dir: mirrored ? "rtl" : "ltr" }, ...words));
  return element("figure", {}, heading, drawing, rest);
}

/**
 * Let the tables' choices and the pagers `change` a widget's state, in which `from` is the first sentence shown.
 * Gives a function that fills the list.
 */
function sentenceList(name, noun, onAPage, change) {
  const part = (own) => document.getElementById(`${name}-${own}`);
  const place = document.getElementById("sentences");
  const all = (selector) => [...place.querySelectorAll(selector)];

  async function go(changes, origin) {
    await change(changes, origin && "sentences", origin);
    place.focus({ preventScroll: true });
    place.scrollIntoView();
  }

  document.addEventListener("click", ({ target }) => {
    if (target.dataset?.choice) go({ ...JSON.parse(target.dataset.choice), from: 0 }, target);
  });
  for (const button of all("[data-step]")) {
    button.addEventListener("click", () => go({ from: Math.max(0, history.state[name].from + onAPage * button.dataset.step) }));
  }
  for (const field of all(".pager input")) {
    field.addEventListener("change", () => go({ from: Math.max(0, Math.min(Math.round(field.value), field.max) - 1) }));
  }

  return ({ title, notes, command, items, from, sentenceOf }) => {
    const page = items.slice(from, from + onAPage);
    const range = page.length < items.length ? [`Here are ${noun}s ${number(from + 1)} to ${number(from + page.length)}.`] : [];
    part("shown").textContent = title;
    part("count").textContent = [...notes, ...range].join(" ");
    part("query").textContent = command;
    for (const pager of all(".pager")) {
      const [earlier, later] = pager.querySelectorAll("button");
      [pager.hidden, earlier.disabled, later.disabled] = [!range.length, !from, from + page.length >= items.length];
      Object.assign(pager.querySelector("input"), { max: items.length, value: from + 1 });
    }
    part("trees").replaceChildren(...page.map((item) => sentenceFigure(sentenceOf(item), part("trees").clientWidth)));
  };
}
