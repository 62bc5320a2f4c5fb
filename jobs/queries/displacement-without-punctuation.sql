/* The displacement distribution in sentences of 12 words, once punctuation is removed.
   All splits. Root arcs are left out. The words are renumbered: to filter on upos instead would
   leave the commas in the lengths of the other arcs. */
WITH counts AS (
    SELECT release, treebank, displacement_no_punct AS displacement, COUNT(*) AS n
    FROM arcs
    WHERE length_no_punct = 12 AND displacement_no_punct IS NOT NULL
    GROUP BY release, treebank, displacement_no_punct
)
SELECT
    treebank, displacement, n,
    CAST(n AS DOUBLE) / SUM(n) OVER (PARTITION BY release, treebank) AS probability,
    release
FROM counts
ORDER BY treebank, release, displacement
