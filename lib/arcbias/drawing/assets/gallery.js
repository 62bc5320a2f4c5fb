"use strict";

/* The sentences that drawing/gallery.py has packed. The state has the `selection`, and where it is shown `from`. */
addEventListener("DOMContentLoaded", () => {
  const data = embedded("gallery-data");
  const loading = unpackedJson(data.content);
  const MARKS_OF_STORED_PAGES = { head: MARK.head, label: MARK.label, missed: MARK.noted }; // A run of 0.2.0 has these names.

  function sentence([caption, given, panels], shaded, selection) {
    const notes = given.map((note) => (Array.isArray(note) ? note : [note]));
    const isOwn = ([, selections]) => selections?.includes(selection);
    const isOther = (note) => note.length > 1 && !isOwn(note) && notes.some(isOwn);
    return {
      caption,
      notes: notes.filter((note) => !isOther(note)).map(([text]) => text),
      otherNotes: notes.filter(isOther).map(([text]) => text),
      panels: panels.map(([title, words, tokens]) => ({
        title,
        words: words.map(([column, id, form, tag, head, label, mark, isUnaligned]) => ({
          column, id, form, tag, label, isUnaligned,
          head: head < 0 ? "another sentence" : head,
          mark: MARKS_OF_STORED_PAGES[mark] ?? mark,
          isChosen: shaded.includes(column),
        })),
        tokens: tokens.map(([first, last, form]) => ({ first, last, form })),
      })),
    };
  }

  async function show({ selection, from }) {
    const { sentences, selections } = await loading;
    const [title, total, command, items] = selections[selection];
    const notes = [`${counted(total, data.noun)}.`];
    if (items.length < total) notes.push(`This page holds only ${number(items.length)} of them.`);
    fill({ title, notes, command, items, from, sentenceOf: ([place, shaded]) => sentence(sentences[place], shaded, selection) });
  }

  const fill = sentenceList("gallery", data.noun, 10, remembered("gallery", { selection: 0, from: 0 }, show));
});
