"use strict";

/*
 * The explorer of `arcbias evaluate`. Its state has the place of each menu, where 0 is "all treebanks"
 * and "none"; `shown`, the words whose sentences are drawn; and where those are shown `from`.
 */
addEventListener("DOMContentLoaded", () => {
  const MOST_RANKED = 10;
  const data = embedded("errors-data");
  const part = (name) => document.getElementById(`errors-${name}`);
  const LAS = data.metrics.indexOf("LAS");
  const RELATION = data.factors.findIndex((factor) => factor.name === "relation");
  const loading = load();

  async function load() {
    const tables = {};
    for (const [name, columns] of Object.entries(await unpackedJson(data.tables))) {
      const keys = Object.keys(columns);
      tables[name] = columns.treebank.map((_, row) => Object.fromEntries(keys.map((key) => [key, columns[key][row]])));
    }
    return { ...tables, treebanks: await Promise.all(data.sentences.map((each) => unpackedTreebank(each, data.factors.length))) };
  }

  /** What a state's numbers stand for. */
  function named(state) {
    const second = state.second - 1 === state.first ? -1 : state.second - 1;
    const treebank = data.treebanks[state.treebank - 1] ?? null;
    const measure = data.measures[state.measure];
    return {
      treebank,
      where: treebank ?? (data.treebanks.length > 1 ? "all treebanks" : data.treebanks[0]),
      systems: second < 0 ? [state.first] : [state.first, second],
      factor: data.factors[state.factor],
      measure,
      measureTitle: measure.replace("f1", "F1"),
    };
  }

  function choice(text, shown) {
    const button = element("button", { type: "button", className: "choice" }, text);
    button.dataset.choice = JSON.stringify({ shown });
    return button;
  }

  function fillTable(name, title, headings, rows) {
    part(name).hidden = !rows.length;
    part(name).querySelector("b").textContent = title;
    const head = headings.map((text, place) => element("th", { scope: "col", className: place ? "number" : "" }, element("span", {}, text)));
    const cell = (content, place) => (content.tagName === "TD" ? content : element("td", { className: place ? "number" : "" }, content));
    const body = element("tbody", {}, ...rows.map((cells) => element("tr", {}, ...cells.map(cell))));
    part(name).querySelector("table").replaceChildren(element("thead", {}, element("tr", {}, ...head)), body);
  }

  function withInterval({ value, low, high }, signed) {
    const text = (each) => (signed && each >= 0 ? "+" : "") + each.toFixed(1);
    return value === null ? "–" : text(value) + (low === null ? "" : ` (${text(low)} to ${text(high)})`);
  }

  async function showChart(name, title, view, rows) {
    part(name).hidden = !rows.length;
    if (!rows.length) return;
    const forms = JSON.parse(part(`${name}-chart`).textContent, (key, value) => {
      if (key === "title" && value === "bin") return view.factor.title;
      if (key !== "scale" || value.domain?.[0] !== data.systems[0]) return value;
      return { domain: view.systems.map((place) => value.domain[place]), range: view.systems.map((place) => value.range[place]) };
    });
    for (const chart of [forms.wide, forms.narrow]) (chart.vconcat?.[0] ?? chart).title = { text: title };
    part(name).dataset.subject = title.join(" ");
    await draw(part(name).querySelector(".chart"), forms, { datasets: { rows } });
  }

  async function showProfile(view, tables) {
    const { treebank, factor, measure } = view;
    const [a, b] = view.systems.map((place) => data.systems[place]);
    const here = (row) => row.treebank === treebank && row.factor === factor.name;
    const scores = tables.profiles.filter((row) => here(row) && [a, b].includes(row.system)).map((row) => ({
      ...row, value: row[measure], low: row[`${measure}_low`], high: row[`${measure}_high`],
    }));
    const differences = tables.differences
      .filter((row) => here(row) && row.measure === measure && [a, b].includes(row.first) && [a, b].includes(row.second))
      .map(({ bin, first, difference, low, high }) => {
        const turned = (each) => (each === null ? null : -each);
        return first === a ? { bin, value: difference, low, high } : { bin, value: turned(difference), low: turned(high), high: turned(low) };
      });
    const lacking = [a, b].filter((name) => name !== undefined && !scores.some((row) => row.system === name));
    const notes = lacking.map((name) => treebank ? `${name} has no parse of ${treebank}.` : `${name} lacks a parse of one or more treebanks, so it has profiles only for single ones.`);
    if (b !== undefined && treebank !== null && !data.hasAllDifferences) notes.push("The table profile_differences has the differences on single treebanks.");
    part("status").textContent = notes.join(" ");

    const bins = [...new Set(scores.filter((row) => row.gold + row.predicted).map((row) => row.bin))];
    const rows = bins.map((bin) => {
      const shown = { factor: data.factors.indexOf(factor), bin: factor.bins.indexOf(bin), measure };
      const own = view.systems.map((place) => scores.find((row) => row.bin === bin && row.system === data.systems[place]));
      const difference = differences.find((row) => row.bin === bin);
      return [
        bin,
        choice(number(own.find(Boolean).gold), { ...shown, kind: "all", isOfB: !own[0] }),
        ...own.map((row, place) => (row && row.value !== null ? choice(withInterval(row), { ...shown, kind: "bin", isOfB: place === 1 }) : "–")),
        ...(b === undefined ? [] : [
          difference?.value == null ? "–" : choice(withInterval(difference, true), { ...shown, kind: "lead", isOfB: difference.value < 0 }),
          choice("A, not B", { ...shown, kind: "lead" }),
          choice("B, not A", { ...shown, kind: "lead", isOfB: true }),
        ]),
      ];
    });
    const subject = `Labelled ${view.measureTitle} by ${factor.title}`;
    const headings = b === undefined ? [a] : [`A: ${a}`, `B: ${b}`, "A − B", "right in", "right in"];
    fillTable("profile", `${subject}, on ${view.where}`, [factor.title, "gold words", ...headings], rows);
    const cut = bins.length > data.mostBinsDrawn ? ` The charts have the commonest ${data.mostBinsDrawn}.` : "";
    part("profile").querySelector("span").textContent = `The bins go by ${factor.meaning}. The intervals are of 95%, and not corrected for their number.${cut}`;

    const drawn = (each) => each.filter((row) => bins.slice(0, data.mostBinsDrawn).includes(row.bin));
    await showChart("scores", [subject, view.where], view, drawn(scores));
    await showChart("difference", [`${a} minus ${b}`, `${view.measureTitle} on ${view.where}`], view, drawn(differences));
  }

  function showConfusions(view, tables) {
    const system = data.systems[view.systems[0]];
    const own = tables.confusions.filter((row) => row.system === system && [null, row.treebank].includes(view.treebank));
    const [cells, totals] = [new Map(), new Map(own.map((row) => [row.predicted, 0]))];
    for (const { gold, predicted, words } of own) {
      const key = JSON.stringify([gold, predicted]);
      cells.set(key, (cells.get(key) ?? 0) + words);
      totals.set(gold, (totals.get(gold) ?? 0) + words);
    }
    const labels = [...totals.keys()].sort((one, other) => (one === null) - (other === null) || totals.get(other) - totals.get(one));
    const [title, place] = [(label) => label ?? "no such word", (label) => data.factors[RELATION].bins.indexOf(label)];
    const rows = labels.filter((gold) => totals.get(gold)).map((gold) => [
      title(gold),
      ...labels.map((predicted) => {
        const words = cells.get(JSON.stringify([gold, predicted]));
        const cell = element("td", { className: gold === predicted ? "number agrees" : "number" });
        if (!words) return cell;
        cell.append(choice(String(words), { kind: "cell", gold: place(gold), predicted: place(predicted) }));
        cell.firstChild.ariaLabel = `gold ${title(gold)}, predicted ${title(predicted)}: ${words}`;
        cell.style.setProperty("--share", Math.min(0.6, Math.sqrt(words / totals.get(gold))).toFixed(2));
        return cell;
      }),
    ]);
    const partial = view.treebank === null && !data.complete.includes(system) ? " that it has parsed" : "";
    fillTable("confusions", `The relations that ${system} confuses, on ${view.where}${partial}`, ["gold", ...labels.map(title)], rows);
    withArrowKeys(part("confusions").querySelector("table"));

    const commonest = [...cells].map(([key, words]) => [...JSON.parse(key), words]).filter(([gold, predicted]) => gold !== predicted);
    const ranked = commonest.sort((one, other) => other[2] - one[2]).slice(0, MOST_RANKED).map(([gold, predicted, words]) => [
      title(gold),
      title(predicted),
      choice(number(words), { kind: "cell", gold: place(gold), predicted: place(predicted) }),
      gold === null ? "–" : ((100 * words) / totals.get(gold)).toFixed(1),
    ]);
    fillTable("ranked", `The commonest confusions of ${system}, on ${view.where}${partial}`, ["gold", "predicted", "words", "% of the gold relation"], ranked);
  }

  function showLeads({ systems }) {
    const leads = [choice("A right, B wrong", { kind: "lead" }), choice("B right, A wrong", { kind: "lead", isOfB: true })];
    part("leads").replaceChildren("See the sentences: ", choice("A wrong", { kind: "metric", metric: LAS }), ...(systems.length > 1 ? leads : []));
  }

  /** For what is shown: its `title`, its condition in `sql`, and a test that `fits` a row of a parse. */
  function selection(shown, [a, b]) {
    const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
    const isWrong = (parse, row, metric = LAS) => (parse.wrong[row] >> metric) & 1;
    const goldBin = ({ gold }, parse, row, factor) => (parse.hasGold[row] ? gold.bins[factor][parse.goldRow[row]] : -1);
    const ownBin = (parse, row, factor) => (parse.id[row] ? parse.bins[factor][row] : -1);
    const factor = data.factors[shown.factor];
    const bin = factor && { text: `${factor.title} ${factor.bins[shown.bin]}`, sql: `${factor.name}_bin = ${quoted(factor.bins[shown.bin])}` };
    const inGoldBin = (treebank, parse, row) => goldBin(treebank, parse, row, shown.factor) === shown.bin;
    const [name, system] = [data.systems[a], `a.system = ${quoted(data.systems[a])}`];
    switch (shown.kind) {
      case "metric":
        return {
          title: `What ${name} has wrong under ${data.metrics[shown.metric]}`,
          sql: `WHERE ${system} AND NOT a.right_${data.metrics[shown.metric].toLowerCase()}`,
          fits: (_, parse, row) => isWrong(parse, row, shown.metric),
        };
      case "all":
        return {
          title: `All gold words with ${bin.text}`,
          sql: `WHERE ${system} AND a.${bin.sql} AND a.right_las IS NOT NULL`,
          fits: (treebank, parse, row) => parse.isScored[row] && inGoldBin(treebank, parse, row),
        };
      case "bin": {
        const [ofGold, ofParse] = [shown.measure !== "precision", shown.measure !== "recall"];
        return {
          title: `What ${name} has wrong, among the ${[ofGold && "gold", ofParse && "predicted"].filter(Boolean).join(" and the ")} arcs with ${bin.text}`,
          sql: `WHERE ${system} AND NOT a.right_las AND (${[ofGold && `a.${bin.sql}`, ofParse && `a.pred_${bin.sql}`].filter(Boolean).join(" OR ")})`,
          fits: (treebank, parse, row) =>
            isWrong(parse, row) && ((ofGold && inGoldBin(treebank, parse, row)) || (ofParse && ownBin(parse, row, shown.factor) === shown.bin)),
        };
      }
      case "cell": {
        const [gold, predicted] = [shown.gold, shown.predicted].map((place) => data.factors[RELATION].bins[place]);
        const is = (label) => (label === undefined ? "IS NULL" : `= ${quoted(label)}`);
        return {
          title: `Where the gold file has ${gold ?? "no such word"}, and ${name} has ${predicted ?? "no such word"}`,
          sql: `WHERE ${system} AND a.relation_bin ${is(gold)} AND a.pred_relation_bin ${is(predicted)} AND a.right_las IS NOT NULL`,
          fits: (treebank, parse, row) =>
            parse.isScored[row] && goldBin(treebank, parse, row, RELATION) === shown.gold && ownBin(parse, row, RELATION) === shown.predicted,
        };
      }
      default:
        return {
          title: `What ${name} has right and ${data.systems[b]} has wrong${bin ? `, among the gold arcs with ${bin.text}` : ""}`,
          sql: "JOIN words b ON a.treebank = b.treebank AND a.sentence = b.sentence AND a.id = b.id " +
            `WHERE ${system} AND b.system = ${quoted(data.systems[b])} AND a.right_las AND NOT b.right_las${bin ? ` AND a.${bin.sql}` : ""}`,
          fits: (treebank, parse, row) => {
            const other = treebank.parses[b];
            const isRight = parse.isScored[row] && !isWrong(parse, row);
            return other && isRight && isWrong(other, other.rowOfGold[parse.goldRow[row]]) && (!bin || inGoldBin(treebank, parse, row));
          },
        };
    }
  }

  /** As a command that a shell takes whatever the names hold. */
  function command(condition, treebank) {
    const columns = "treebank sentence sent_id id form head deprel pred_form pred_head pred_deprel lemma pred_lemma upos pred_upos xpos pred_xpos feats pred_feats";
    const only = treebank === null ? "" : ` AND a.treebank = '${treebank.replaceAll("'", "''")}'`;
    const query = `SELECT ${columns.replace(/\w+/g, "a.$&").replaceAll(" ", ", ")} FROM words a ${condition}${only}`;
    return `arcbias sql RUN ${/["$`!\\]/.test(query) ? `'${query.replaceAll("'", "'\\''")}'` : `"${query}"`}`;
  }

  function showSentences(state, view, { treebanks }) {
    if ((state.shown.isOfB || state.shown.kind === "lead") && view.systems.length < 2) {
      const notes = ["These sentences are about System B. Choose one that is not System A."];
      return fill({ title: "No System B", notes, command: "", items: [], from: 0 });
    }
    const systems = state.shown.isOfB ? view.systems.toReversed() : view.systems;
    const { title, sql, fits } = selection(state.shown, systems);
    const found = [];
    const sizes = { words: 0, extra: 0, held: 0, total: 0 };
    treebanks.forEach((treebank, place) => {
      const parse = treebank.parses[systems[0]];
      if (!parse || (state.treebank && state.treebank !== place + 1)) return;
      sizes.held += treebank.held;
      sizes.total += treebank.total;
      for (let sentence = 0; sentence < treebank.held; sentence++) {
        const rows = [];
        for (let row = parse.firstRows[sentence]; row < parse.firstRows[sentence + 1]; row++) if (fits(treebank, parse, row)) rows.push(row);
        if (rows.length) found.push({ place, sentence, rows });
        sizes.words += rows.length;
        sizes.extra += rows.filter((row) => !parse.hasGold[row]).length;
      }
    });
    const notes = [sizes.total ? `${counted(sizes.words, "word")} in ${counted(found.length, "sentence")}.` : `${data.systems[systems[0]]} has no parse here.`];
    if (sizes.extra) notes.push(`Of those words, ${number(sizes.extra)} are in the parse alone, which has split the text differently.`);
    const unit = state.shown.kind === "metric" && { Tokens: "token", Sentences: "sentence" }[data.metrics[state.shown.metric]];
    if (unit) notes.push(`Each is the first word of a ${unit} that only one of the two files has.`);
    if (sizes.held < sizes.total) notes.push(`That is in a sample: this page holds only ${number(sizes.held)} of the ${number(sizes.total)} sentences.`);
    const fields = (state.shown.kind === "metric" && data.fieldsOfMetrics[data.metrics[state.shown.metric]]) || [];

    function sentenceOf({ place, sentence, rows }) {
      const treebank = treebanks[place];
      const [position, name] = treebank.names[sentence];
      return {
        caption: `${data.treebanks[place]}, sentence ${position}${name === null ? "" : `, whose sent_id is ${name}`}`,
        notes: wrongValues(treebank, treebank.parses[systems[0]], rows, fields),
        panels: panelsOf(data, treebank, sentence, systems.filter((system) => treebank.parses[system]), new Set(rows)),
      };
    }

    fill({ title: `${title}, on ${view.where}`, notes, command: command(sql, view.treebank), items: found, from: state.from, sentenceOf });
  }

  let lastView;
  async function show(state) {
    setMenus(state);
    const [view, tables] = [named(state), await loading];
    showSentences(state, view, tables);
    // A click on a number keeps the tables, and so the keyboard's place in them.
    const key = JSON.stringify([view, NARROW.matches]);
    if (key === lastView) return;
    lastView = key;
    showLeads(view);
    showConfusions(view, tables);
    await showProfile(view, tables);
  }

  const menus = Object.fromEntries(["treebank", "first", "second", "factor", "measure"].map((key) => [key, part(key)]));
  const setMenus = bindMenus(menus, (changes) => change({ ...changes, from: 0 }));
  const start = { treebank: 0, first: 0, second: data.systems.length > 1 ? 2 : 0, factor: 1, measure: 2, shown: { kind: "metric", metric: LAS }, from: 0 };
  const change = remembered("errors", start, show);
  const fill = sentenceList("errors", "sentence", 5, change);

  for (const name of ["scores", "difference"]) {
    part(name).querySelector("button").addEventListener("click", () => saveChart(part(name).querySelector(".chart"), part(name).dataset.subject));
  }
});
