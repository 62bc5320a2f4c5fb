/* The mean depth and number of dependents of each word class.
   All splits. Punctuation is left out, as a word and as a dependent. A root has depth 1, and a word
   with no dependents counts with 0. */
WITH words AS (
    SELECT release, treebank, word_key, head_key, upos, depth
    FROM arcs
    WHERE upos <> 'PUNCT'
),
heads AS (
    SELECT head_key AS word_key, COUNT(*) AS dependents
    FROM words
    GROUP BY head_key
)
SELECT
    treebank,
    upos,
    COUNT(*) AS n,
    AVG(depth) AS mean_depth,
    MAX(depth) AS greatest_depth,
    AVG(COALESCE(dependents, 0)) AS mean_valency,
    release
FROM words LEFT JOIN heads USING (word_key)
GROUP BY release, treebank, upos
ORDER BY treebank, release, n DESC, upos
