/* The relations and word classes that make the arcs of 10 words or more, commonest first.
   All splits. Root arcs and the arcs of punctuation are left out, but punctuation counts in the
   distances. */
WITH counts AS (
    SELECT release, treebank, deprel_base, head_upos, upos, COUNT(*) AS n
    FROM arcs
    WHERE distance >= 10 AND upos <> 'PUNCT'
    GROUP BY release, treebank, deprel_base, head_upos, upos
)
SELECT
    treebank, deprel_base, head_upos, upos, n,
    100 * CAST(n AS DOUBLE) / SUM(n) OVER (PARTITION BY release, treebank) AS percent,
    release
FROM counts
ORDER BY treebank, release, n DESC, deprel_base, head_upos, upos
