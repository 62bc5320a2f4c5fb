"use strict";

const NARROW = matchMedia("screen and (max-width: 46rem)");
const PRINTED_WIDTH = 590; // Of A4 with margins of an inch, in pixels.
const LONGEST_UNBROKEN_LABEL = 18;
const drawings = []; // The page says that it is drawn once all of these are.

function embedded(id) {
  return JSON.parse(document.getElementById(id).textContent);
}

async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

async function unpackedJson(text) {
  return JSON.parse(new TextDecoder().decode(await unpacked(text)));
}

const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A new element. Text among the children stays text. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Draw a chart in the form that fits the screen, in the place of any that was there. */
async function draw(place, forms, changes = {}) {
  const form = NARROW.matches ? "narrow" : "wide";
  const chart = { ...forms[form], datasets: forms.datasets, ...changes };
  const draft = element("div");
  const { view } = await vegaEmbed(draft, chart, { actions: false, renderer: "svg" });
  place.view?.finalize();
  place.view = view;
  place.replaceChildren(draft);
  const svg = draft.querySelector("svg");
  place.style.setProperty(`--${form}-x`, svg.getAttribute("width"));
  place.style.setProperty(`--${form}-y`, svg.getAttribute("height"));
}

async function saveChart(place, name) {
  const href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(await place.view.toSVG())}`;
  element("a", { href, download: `${name.replace(/[^\p{L}\p{N}-]+/gu, "_")}.svg` }).click();
}

/** Say above each table or chart that part of it is out of sight, and make tables fit a printed page. */
function markWhatScrolls(within = document) {
  for (const box of within.querySelectorAll(".scroll")) {
    for (const label of box.querySelectorAll("td:first-child")) {
      label.classList.add(label.textContent.length > LONGEST_UNBROKEN_LABEL ? "wraps" : "unbroken");
    }
    const ways = [];
    if (box.scrollWidth > box.clientWidth + 1) ways.push("sideways →");
    if (box.scrollHeight > box.clientHeight + 1) ways.push("down ↓");
    Object.assign(box.previousElementSibling, { hidden: !ways.length, textContent: `There is more: scroll ${ways.join(" and ")}` });
    box.classList.toggle("cut", ways.length > 0);
    const table = box.querySelector("table");
    if (!table) continue;
    table.style.width = "min-content";
    table.style.setProperty("--print-zoom", Math.min(0.9, (0.97 * PRINTED_WIDTH) / table.offsetWidth));
    table.style.width = "";
  }
  const menu = document.querySelector("nav");
  const covered = getComputedStyle(menu).position === "sticky" ? menu.offsetHeight : 0;
  document.documentElement.style.scrollPaddingTop = `${covered + 8}px`;
}

/**
 * Keep a widget's state in the browser's history, so that Back and reload bring it back.
 * `show` makes the controls, charts and tables agree with a state. Nothing else may change them.
 * Gives a function that changes the state. With an `anchor`, Back undoes that change.
 */
function remembered(name, start, show) {
  let state = { ...start, ...history.state?.[name] };
  let showing = Promise.resolve();
  const store = () => history.replaceState({ ...history.state, [name]: state }, "");
  // One at a time, so that a quick second choice is not overdrawn by the first.
  const update = () => (showing = showing.catch(reportError).then(() => show(state)).then(() => markWhatScrolls()));
  addEventListener("popstate", () => {
    state = history.state?.[name] ?? state;
    store();
    update();
  });
  addEventListener("pageshow", (event) => event.persisted && update());
  NARROW.addEventListener("change", update);
  store();
  drawings.push(update());
  return (changes, anchor) => {
    if (anchor) history.pushState(history.state, "", `#${anchor}`);
    state = { ...state, ...changes };
    store();
    return update();
  };
}

/** Let menus, by the keys of a state, change it. Gives a function that sets them from a state. */
function bindMenus(menus, change) {
  for (const [key, menu] of Object.entries(menus)) {
    menu.addEventListener("change", () => change({ [key]: menu.selectedIndex }));
  }
  return (state) => Object.entries(menus).forEach(([key, menu]) => (menu.selectedIndex = state[key]));
}

/** Let the tables' choices and a widget's two buttons `change` its state, and take the reader to its sentences. */
function leadToSentences(name, change) {
  async function go(changes, anchor) {
    await change(changes, anchor);
    document.getElementById("sentences").focus({ preventScroll: true });
    document.getElementById("sentences").scrollIntoView();
  }

  document.addEventListener("click", ({ target }) => {
    if (target.dataset?.choice) go({ ...JSON.parse(target.dataset.choice), page: 0 }, "sentences");
  });
  for (const [button, step] of [["previous", -1], ["next", 1]]) {
    document.getElementById(`${name}-${button}`).addEventListener("click", () => go({ page: history.state[name].page + step }));
  }
}

async function drawFigures() {
  const charts = embedded("charts");
  for (const place of document.querySelectorAll("[data-chart]")) {
    await draw(place, charts[place.dataset.chart]);
    // Let the page paint between charts.
    await new Promise((resume) => setTimeout(resume));
  }
  markWhatScrolls();
}

/** Charts and widgets take their last size after the browser has restored the reader's place. */
function keepThePlace() {
  const known = history.state?.top;
  let hasMoved = false;
  for (const kind of ["wheel", "touchstart", "keydown", "pointerdown"]) {
    addEventListener(kind, () => (hasMoved = true), { once: true, passive: true });
  }
  return () => {
    if (!hasMoved && known !== undefined) scrollTo(0, known);
    else if (!hasMoved && location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
    const note = () => history.replaceState({ ...history.state, top: scrollY }, "");
    addEventListener("scrollend", note);
    addEventListener("beforeunload", note);
  };
}

addEventListener("resize", () => markWhatScrolls());
addEventListener("DOMContentLoaded", async () => {
  const returnToPlace = keepThePlace();
  let drawing = drawFigures();
  NARROW.addEventListener("change", () => (drawing = drawing.then(drawFigures)));
  await drawing;
  // By now each widget has begun, since its own listener came straight after this one.
  await new Promise((resume) => setTimeout(resume));
  await Promise.all(drawings);
  returnToPlace();
  document.body.dataset.drawn = "true";
});
