"use strict";

/* The sentences that drawing/gallery.py has packed. The state has the `selection` and the `page` of it. */
addEventListener("DOMContentLoaded", () => {
  const SENTENCES_ON_A_PAGE = 10;
  const data = embedded("gallery-data");
  const loading = unpackedJson(data.content);
  const part = (name) => document.getElementById(`gallery-${name}`);

  function figure([caption, notes, panels], shaded, width) {
    const unpackedPanels = panels.map(([title, words, tokens]) => ({
      title,
      words: words.map(([column, id, form, tag, head, label, mark, isUnaligned]) => (
        { column, id, form, tag, head, label, mark, isUnaligned, isChosen: shaded.includes(column) }
      )),
      tokens: tokens.map(([first, last, form]) => ({ first, last, form })),
    }));
    const list = element("ul", {}, ...notes.map((note) => element("li", {}, note)));
    return element("figure", {}, element("figcaption", {}, element("b", {}, caption), list), ...drawTrees(unpackedPanels, width));
  }

  async function show(state) {
    const { sentences, selections } = await loading;
    const [title, total, command, members] = selections[state.selection];
    const from = state.page * SENTENCES_ON_A_PAGE;
    const page = members.slice(from, from + SENTENCES_ON_A_PAGE);
    const notes = [`${counted(total, data.noun)}.`];
    if (members.length < total) notes.push(`This page holds only ${number(members.length)} of them.`);
    if (page.length < members.length) notes.push(`Here are ${number(from + 1)} to ${number(from + page.length)}.`);
    part("shown").textContent = title;
    part("count").textContent = notes.join(" ");
    part("query").textContent = command;
    part("previous").disabled = !from;
    part("next").disabled = from + page.length >= members.length;
    const width = part("trees").clientWidth;
    part("trees").replaceChildren(...page.map(([place, shaded]) => figure(sentences[place], shaded, width)));
  }

  leadToSentences("gallery", remembered("gallery", { selection: 0, page: 0 }, show));
});
