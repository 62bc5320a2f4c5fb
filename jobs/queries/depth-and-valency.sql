/* The mean depth and number of dependents of each word class.
   All splits. Punctuation is left out, as a word and as a dependent. A root has depth 1, and a word
   with no dependents counts with 0. */
WITH words AS (
    SELECT COALESCE(release, '') AS edition, treebank, split, sentence, id, head, upos, depth
    FROM arcs
    WHERE upos <> 'PUNCT'
),
heads AS (
    SELECT edition, treebank, split, sentence, head AS id, COUNT(*) AS dependents
    FROM words
    GROUP BY edition, treebank, split, sentence, head
)
SELECT
    treebank,
    upos,
    COUNT(*) AS n,
    AVG(depth) AS mean_depth,
    MAX(depth) AS greatest_depth,
    AVG(COALESCE(dependents, 0)) AS mean_valency,
    NULLIF(edition, '') AS release
FROM words LEFT JOIN heads USING (edition, treebank, split, sentence, id)
GROUP BY edition, treebank, upos
ORDER BY treebank, release, n DESC, upos
