/* What changed in a treebank from each release to another. It needs a table of both:
       arcbias arcs OLD NEW --out both.parquet
       arcbias sql both.parquet release-changes
   Numbered releases go by their numbers, and any other by its place on that command line.
   All splits, with roots and punctuation. Words are matched by sent_id, id and form, so a word
   that was renumbered or respelt counts as removed and added. */
WITH numbered AS (
    SELECT *, COALESCE(release, '') AS edition, ROW_NUMBER() OVER () AS row_number FROM arcs
),
words AS (
    SELECT
        edition, treebank, id, form, lemma, upos, feats, head, deprel,
        COALESCE(sent_id, split || ' ' || CAST(sentence AS VARCHAR)) AS sent_id,
        TRY_CAST(SPLIT_PART(edition, '.', 1) AS BIGINT) * 1000
            + TRY_CAST(SPLIT_PART(edition, '.', 2) AS BIGINT) AS version,
        MIN(row_number) OVER (PARTITION BY edition, treebank) AS place,
        COUNT(*) OVER (PARTITION BY edition, treebank) AS total
    FROM numbered
)
SELECT
    a.treebank,
    a.edition AS old,
    b.edition AS new,
    MAX(a.total) - COUNT(*) AS words_removed,
    MAX(b.total) - COUNT(*) AS words_added,
    SUM(CAST(a.head <> b.head AS INT)) AS heads_changed,
    SUM(CAST(a.deprel <> b.deprel AS INT)) AS relations_changed,
    SUM(CAST(a.upos <> b.upos AS INT)) AS tags_changed,
    SUM(CAST(a.lemma <> b.lemma AS INT)) AS lemmas_changed,
    SUM(CAST(a.feats <> b.feats AS INT)) AS features_changed
FROM words AS a JOIN words AS b
    ON a.treebank = b.treebank AND a.sent_id = b.sent_id AND a.id = b.id AND a.form = b.form
WHERE a.version < b.version OR (COALESCE(a.version = b.version, TRUE) AND a.place < b.place)
GROUP BY a.treebank, a.edition, b.edition
ORDER BY 1, 2, 3
