"use strict";

/* The words that a page of `arcbias evaluate` holds, as studies/evaluation/page/packing.py wrote them. */

/** A file's columns by their `names`, then `bins` for each factor, its `forms`, and its `tokens` by row. */
async function unpackedFile(file, names, factors) {
  const numbers = new Int16Array(await unpacked(file.numbers));
  const { forms, tokens } = await unpackedJson(file.texts);
  const size = numbers.length / (names.length + factors);
  const columns = Array.from({ length: names.length + factors }, (_, place) => numbers.subarray(place * size, (place + 1) * size));
  const named = Object.fromEntries(names.map((name, place) => [name, columns[place]]));
  return { ...named, size, bins: columns.slice(names.length), forms: forms.split("\t"), tokens };
}

/** A parse is an alignment: a row has a gold word, a word of the parse, or both. */
async function unpackedTreebank(packed, factors) {
  const gold = await unpackedFile(packed.gold, ["id", "head"], factors);
  const parses = [];
  for (const file of packed.parses) {
    const parse = file && (await unpackedFile(file, ["starts", "hasGold", "id", "toHead", "wrong", "isScored"], factors));
    parses.push(parse);
    if (!parse) continue;
    const values = Object.entries(await unpackedJson(file.values)).map(([field, lines]) => [field, lines.split("\n")]);
    parse.values = Object.fromEntries(values);
    Object.assign(parse, { firstRows: [], goldRow: new Int32Array(parse.size), rowOfGold: new Int32Array(gold.size) });
    for (let row = 0, next = 0; row < parse.size; row++) {
      if (parse.starts[row]) parse.firstRows.push(row);
      if (parse.hasGold[row]) parse.rowOfGold[next] = row;
      parse.goldRow[row] = parse.hasGold[row] ? next++ : -1;
    }
    parse.firstRows.push(parse.size);
  }
  return { gold, parses, names: await unpackedJson(packed.gold.names), held: packed.held, total: packed.total };
}

/** The gold tree of a sentence and some parses of it, as panels. `chosen` has rows of the first parse. */
function panelsOf(data, treebank, sentence, systems, chosen) {
  const { gold } = treebank;
  const [relation, tag] = ["relation", "tag"].map((name) => data.factors.findIndex((factor) => factor.name === name));
  const labelled = (file, row) => ({ label: data.factors[relation].bins[file.bins[relation][row]], tag: data.factors[tag].bins[file.bins[tag][row]] });
  const isWrong = (parse, row, metric) => (parse.wrong[row] >> data.metrics.indexOf(metric)) & 1;
  const parses = systems.map((system) => treebank.parses[system]);

  // A word that only a parse has stands after the gold word before it.
  const keys = parses.map((parse) => {
    const own = new Map();
    for (let row = parse.firstRows[sentence], id = 0, extra = 0; row < parse.firstRows[sentence + 1]; row++) {
      [id, extra] = parse.hasGold[row] ? [id + 1, 0] : [id, extra + 1];
      own.set(row, id * 10_000 + extra);
    }
    return own;
  });
  const order = [...new Set(keys.flatMap((own) => [...own.values()]))].sort((one, other) => one - other);
  const column = (key) => order.indexOf(key);
  const tokensOf = (file, words) =>
    words.flatMap(({ row, column: first }, place) => {
      const [more, form] = file.tokens[row] ?? [];
      return form === undefined ? [] : [{ first, last: (words[place + more] ?? words.at(-1)).column, form }];
    });

  const chosenGold = new Set([...chosen].map((row) => parses[0].goldRow[row]));
  const goldWords = [...keys[0].keys()].map((row) => parses[0].goldRow[row]).filter((row) => row >= 0).map((row) => ({
    row,
    column: column(gold.id[row] * 10_000),
    id: gold.id[row],
    form: gold.forms[row],
    head: gold.head[row] ? column(gold.head[row] * 10_000) : "root",
    ...labelled(gold, row),
    mark: parses.some((parse) => isWrong(parse, parse.rowOfGold[row], "LAS")) ? MARK.noted : 0,
    isUnaligned: parses.some((parse) => !parse.id[parse.rowOfGold[row]]),
    isChosen: chosenGold.has(row),
  }));
  const others = parses.map((parse, number) => {
    const headOf = (row) => ({ 0: "root", [data.elsewhere]: "another sentence" })[parse.toHead[row]] ?? column(keys[number].get(row + parse.toHead[row]));
    const hasWrongLabel = (row) => parse.hasGold[row] && isWrong(parse, row, "LAS") && parse.bins[relation][row] !== gold.bins[relation][parse.goldRow[row]];
    const words = [...keys[number]].filter(([row]) => parse.id[row]).map(([row, key]) => ({
      row,
      column: column(key),
      id: parse.id[row],
      form: parse.forms[row] || gold.forms[parse.goldRow[row]],
      head: headOf(row),
      ...labelled(parse, row),
      mark: (isWrong(parse, row, "UAS") ? MARK.head : 0) | (hasWrongLabel(row) ? MARK.label : 0),
      isUnaligned: !parse.hasGold[row],
      isChosen: parse.hasGold[row] ? chosenGold.has(parse.goldRow[row]) : number === 0 && chosen.has(row),
    }));
    return { title: data.systems[systems[number]], words, tokens: tokensOf(parse, words) };
  });
  return [{ title: "gold", words: goldWords, tokens: tokensOf(gold, goldWords) }, ...others];
}

/** For each of some rows of a parse, what it has wrong in the `fields`, which no tree shows. */
function wrongValues({ gold }, parse, rows, fields) {
  return rows.filter((row) => parse.hasGold[row] && parse.id[row]).flatMap((row) =>
    fields.filter((field) => parse.values[field][row]).map((field) => {
      const [right, given] = parse.values[field][row].split("\t");
      return `Word ${gold.id[parse.goldRow[row]]}, “${gold.forms[parse.goldRow[row]]}”: ${field} ${given}, where the gold file has ${right}`;
    }));
}
