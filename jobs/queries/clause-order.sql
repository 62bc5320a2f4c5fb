/* Freedom of word order: the percentages of SVO, SOV and the rest.
   All splits. A clause is a verb with an nsubj and an obj; of several, the first of each counts.
   Punctuation plays no part. */
WITH clauses AS (
    SELECT
        release,
        treebank,
        MIN(head) AS v,
        MIN(CASE WHEN deprel_base = 'nsubj' THEN id END) AS s,
        MIN(CASE WHEN deprel_base = 'obj' THEN id END) AS o
    FROM arcs
    WHERE head_upos = 'VERB' AND deprel_base IN ('nsubj', 'obj')
    GROUP BY release, treebank, head_key
),
orders AS (
    SELECT
        release,
        treebank,
        CASE
            WHEN s < v AND v < o THEN 'SVO'
            WHEN s < o AND o < v THEN 'SOV'
            WHEN v < s AND s < o THEN 'VSO'
            WHEN v < o AND o < s THEN 'VOS'
            WHEN o < v AND v < s THEN 'OVS'
            ELSE 'OSV'
        END AS word_order
    FROM clauses
    WHERE s IS NOT NULL AND o IS NOT NULL
),
counts AS (
    SELECT release, treebank, word_order, COUNT(*) AS n FROM orders GROUP BY release, treebank, word_order
)
SELECT
    treebank, word_order, n,
    100 * CAST(n AS DOUBLE) / SUM(n) OVER (PARTITION BY release, treebank) AS percent,
    release
FROM counts
ORDER BY treebank, release, n DESC, word_order
