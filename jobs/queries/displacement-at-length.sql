/* The displacement distribution in sentences of 12 words.
   All splits. Root arcs are left out, and punctuation counts. */
WITH counts AS (
    SELECT release, treebank, displacement, COUNT(*) AS n
    FROM arcs
    WHERE sentence_length = 12 AND head <> 0
    GROUP BY release, treebank, displacement
)
SELECT
    treebank, displacement, n,
    CAST(n AS DOUBLE) / SUM(n) OVER (PARTITION BY release, treebank) AS probability,
    release
FROM counts
ORDER BY treebank, release, displacement
