"use strict";

const NARROW = matchMedia("screen and (max-width: 46rem)");
const PRINTED_WIDTH = 590; // Of A4 with margins of an inch, in pixels.
const LONGEST_UNBROKEN_LABEL = 18;
const drawings = []; // The page says that it is drawn once all of these are.
const redrawers = []; // Each is called when the window's width has changed.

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

const formThatFits = () => (NARROW.matches ? "narrow" : "wide");

/** Draw a chart in the form that fits the screen, in the place of any that was there. */
async function draw(place, forms, changes = {}) {
  const form = formThatFits();
  const chart = { ...forms[form], datasets: forms.datasets, ...changes };
  const draft = element("div");
  const { view } = await vegaEmbed(draft, chart, { actions: false, renderer: "svg" });
  place.view?.finalize();
  place.view = view;
  place.dataset.form = form;
  place.replaceChildren(draft);
  const svg = draft.querySelector("svg");
  place.style.setProperty(`--${form}-x`, svg.getAttribute("width"));
  place.style.setProperty(`--${form}-y`, svg.getAttribute("height"));
}

function save(name, suffix, content) {
  const href = `data:${suffix === "svg" ? "image/svg+xml" : "application/x-tex"};charset=utf-8,${encodeURIComponent(content)}`;
  element("a", { href, download: `${name.replace(/[^\p{L}\p{N}-]+/gu, "_").slice(0, 80)}.${suffix}` }).click();
}

const saveChart = async (place, name) => save(name, "svg", await place.view.toSVG());

/** In a chart that scrolls sideways, a copy of what lies left of the plot stays in view. */
function keepRowNames(box) {
  box.querySelector(".row-names")?.remove();
  const svg = box.querySelector(".chart svg");
  if (!svg || box.scrollWidth <= box.clientWidth + 1) return;
  const { width, height } = svg.getBoundingClientRect();
  const left = (svg.querySelector(":scope > g").transform.baseVal[0].matrix.e * width) / svg.getAttribute("width");
  if (left > 0.65 * box.clientWidth) return;
  const copy = svg.cloneNode(true);
  copy.style.width = `${width}px`;
  const names = element("div", { className: "row-names", ariaHidden: "true" }, copy);
  Object.assign(names.style, { width: `${left - 1}px`, marginTop: `${-height}px` });
  box.querySelector(".chart").append(names);
}

/** Say above each table or chart that part of it is out of sight, and make tables fit a printed page. */
function markWhatScrolls(within = document) {
  for (const box of within.querySelectorAll(".scroll")) {
    for (const label of box.querySelectorAll("td:first-child")) {
      label.classList.add(label.textContent.length > LONGEST_UNBROKEN_LABEL ? "wraps" : "unbroken");
    }
    keepRowNames(box);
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
 * Gives a function that changes the state. With an `anchor`, Back undoes that change, and
 * gives the focus back to its `origin`.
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
    update().then(() => {
      const [container, place] = history.state.origin ?? [];
      document.getElementById(container)?.querySelectorAll(".choice")[place]?.focus();
    });
  });
  addEventListener("pageshow", (event) => event.persisted && update());
  redrawers.push(update);
  store();
  drawings.push(update());
  return (changes, anchor, origin) => {
    if (anchor) {
      const container = origin.closest("[id]");
      history.replaceState({ ...history.state, origin: [container.id, [...container.querySelectorAll(".choice")].indexOf(origin)] }, "");
      history.pushState({ ...history.state, origin: undefined }, "", `#${anchor}`);
    }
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

async function drawFigures() {
  const charts = embedded("charts");
  for (const place of document.querySelectorAll("[data-chart]")) {
    if (place.dataset.form === formThatFits()) continue;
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

/** When a phone is turned, all is drawn again, and the block that was at the top returns there. */
function followTheWidth(firstDrawing) {
  const blocks = () => [...document.querySelectorAll("main :is(h1, h2, h3, figure, dl), section > p, .opening > p")];
  let [width, turns, drawing, top] = [innerWidth, 0, firstDrawing, null];

  function noteTheTop() {
    if (turns || innerWidth !== width) return;
    const boxes = blocks().map((block) => block.getBoundingClientRect());
    const place = boxes.findIndex((box) => box.height && box.bottom > 0);
    top = scrollY && place >= 0 ? { place, share: -boxes[place].top / boxes[place].height } : null;
  }

  function returnToTheTop() {
    const box = blocks()[top?.place]?.getBoundingClientRect();
    if (box) scrollBy(0, box.top + top.share * box.height);
  }

  function turn() {
    width = innerWidth;
    turns += 1;
    returnToTheTop();
    drawing = drawing
      .then(() => turns === 1 && Promise.all([drawFigures(), ...redrawers.map((redraw) => redraw())]).then(returnToTheTop))
      .finally(() => (turns -= 1));
    drawings.push(drawing);
  }

  addEventListener("scroll", noteTheTop, { passive: true });
  addEventListener("resize", () => (innerWidth === width ? markWhatScrolls() : turn()));
  NARROW.addEventListener("change", turn);
}

addEventListener("DOMContentLoaded", async () => {
  const returnToPlace = keepThePlace();
  const drawing = drawFigures();
  followTheWidth(drawing);
  await drawing;
  // By now each widget has begun, since its own listener came straight after this one.
  await new Promise((resume) => setTimeout(resume));
  await Promise.all(drawings);
  returnToPlace();
  document.body.dataset.drawn = "true";
});
