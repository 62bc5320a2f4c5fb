"use strict";

window.addEventListener("DOMContentLoaded", () => {
  const data = embedded("explorer-data");
  const part = (name) => document.getElementById(`explorer-${name}`);
  const chosen = new Set(data.chosen);
  const reasons = new Map(data.skipped);
  let subject = "";

  function point(treebank, bin, algorithm) {
    const figures = data.figures[treebank][bin][algorithm];
    return {
      treebank: data.treebanks[treebank],
      algorithm: data.algorithms[algorithm],
      ...Object.fromEntries(data.figureNames.map((name, place) => [name, figures[place]])),
    };
  }

  function shares(treebank, bin, source, label) {
    return data.shares[treebank][bin][source]
      .map((share, place) => ({ ...label, displacement: place - data.reach, probability: share / data.whole }))
      .filter((row) => row.probability > 0);
  }

  function status(treebank, bin, distributions, algorithms) {
    const name = data.treebanks[treebank];
    const sentences = data.sentences[treebank][bin];
    const parts = [`${name} has ${sentences.toLocaleString("en")} test sentence${sentences === 1 ? "" : "s"} of ${data.bins[bin]} words.`];
    if (!distributions.observed.length) {
      parts.push("With no arcs to count, no EMD could be computed.");
    } else {
      const beyond = (rows) => Math.max(0, Math.round(100 - 100 * rows.reduce((sum, row) => sum + row.probability, 0)));
      const curves = algorithms.map((name) => [`${name}'s`, distributions.inherent.filter((row) => row.algorithm === name)]);
      const cut = [["their arcs", distributions.observed], ...curves].filter(([, rows]) => rows.length).map(([whose, rows]) => [beyond(rows), whose]);
      if (cut.some(([share]) => share)) {
        const list = new Intl.ListFormat("en").format(cut.map(([share, whose]) => `${share}% of ${whose}`));
        parts.push(`${list} span more than ${data.reach} words, and are not drawn.`);
      }
    }
    if (data.delexicalised.includes(name)) parts.push("Its word forms are withheld, so its parsers are delexicalised.");
    if (reasons.has(name)) parts.push(`It is left out of the correlations: ${reasons.get(name)}.`);
    return parts.join(" ");
  }

  function fillTable(treebank, bin, drawn) {
    const figure = (value, error) =>
      value === null ? "–" : value.toFixed(2) + (error === null ? "" : ` ± ${error.toFixed(2)}`);
    part("caption").textContent = `Every algorithm on ${subject}`;
    const body = part("table").tBodies[0];
    body.replaceChildren();
    data.algorithms.forEach((name, place) => {
      const { emd, emd_se, uas, delta_uas, delta_uas_se } = point(treebank, bin, place);
      const row = body.insertRow();
      row.style.fontWeight = drawn.includes(place) ? "bold" : "";
      row.insertCell().textContent = name;
      for (const text of [figure(emd, emd_se), figure(uas, null), figure(delta_uas, delta_uas_se)]) {
        Object.assign(row.insertCell(), { textContent: text, className: "number" });
      }
    });
  }

  /** A legend should name only the algorithms that are drawn, and each should keep its look. */
  function keepOnly(places, highest) {
    return (key, value) => {
      if (key === "y" && value.field === "probability") return { ...value, scale: { domain: [0, highest], nice: true } };
      if (key !== "scale" || value.domain?.[0] !== data.algorithms[0] || !value.range) return value;
      return { domain: places.map((place) => value.domain[place]), range: places.map((place) => value.range[place]) };
    };
  }

  async function show(name, title, places, datasets, highest) {
    part(name).hidden = !Object.values(datasets)[0].length;
    if (part(name).hidden) return;
    const forms = JSON.parse(part(`${name}-chart`).textContent, keepOnly(places, highest));
    for (const chart of [forms.wide, forms.narrow]) (chart.vconcat?.[0] ?? chart).title = { text: title };
    await draw(part(name).querySelector(".chart"), forms, { datasets });
  }

  async function update(state) {
    setMenus(state);
    const { treebank, bin, algorithm } = state;
    subject = `${data.treebanks[treebank]}, ${data.bins[bin]} words`;
    const drawn = [...new Set([algorithm, state.second - 1])].filter((place) => place >= 0);
    const group = data.groups[algorithm];
    const peers = [...data.algorithms.keys()].filter((place) => data.groups[place] === group);
    const pointsOf = (row) =>
      peers.map((place) => point(row, bin, place)).filter(({ emd, delta_uas }) => emd !== null && delta_uas !== null);
    const distributions = {
      observed: shares(treebank, bin, 0, { source: "observed" }),
      inherent: drawn.flatMap((place) => shares(treebank, bin, place + 1, { algorithm: data.algorithms[place] })),
    };
    const r = data.correlations.find((row) => row.group === group && row.bin === data.bins[bin])?.r;
    const points = r === undefined ? [] : data.treebanks.flatMap((name, row) => (chosen.has(name) ? pointsOf(row) : []));
    part("status").textContent = status(treebank, bin, distributions, drawn.map((place) => data.algorithms[place]));
    fillTable(treebank, bin, drawn);
    const marked = pointsOf(treebank);
    const role = chosen.has(data.treebanks[treebank]) ? "is ringed" : "is ringed, and is not in r";
    const title = [`The ${group} algorithms, ${data.bins[bin]} words: r = ${r?.toFixed(3)}`];
    if (marked.length) title.push(`${data.treebanks[treebank]} ${role}`);
    // The axis fits every algorithm, so that it stays still when another is chosen.
    const highest = Math.max(...data.shares[treebank][bin].flat()) / data.whole;
    const names = drawn.map((place) => data.algorithms[place]).join(" and ");
    await show("distribution", [subject, names], drawn, distributions, highest);
    await show("scatter", title, peers, { points, marked });
  }

  const menus = Object.fromEntries(["treebank", "bin", "algorithm", "second"].map((key) => [key, part(key)]));
  const setMenus = bindMenus(menus, (changes) => change(changes));
  const start = { treebank: data.treebanks.indexOf(data.start.treebank), bin: data.bins.indexOf(data.start.bin), algorithm: 0, second: 0 };
  const change = remembered("explorer", start, update);

  for (const name of ["distribution", "scatter"]) {
    const save = () => saveChart(part(name).querySelector(".chart"), `${name} ${subject} ${menus.algorithm.value}`);
    part(name).querySelector("button").addEventListener("click", save);
  }
});
