/* The percentage of non-projective arcs, and whether they are the long ones.
   All splits. Root arcs are left out, and punctuation counts. */
SELECT
    treebank,
    100 * AVG(CAST(is_nonprojective AS DOUBLE)) AS percent,
    AVG(CASE WHEN is_nonprojective THEN distance END) AS nonprojective_distance,
    AVG(CASE WHEN NOT is_nonprojective THEN distance END) AS projective_distance,
    release
FROM arcs
WHERE head <> 0
GROUP BY release, treebank
ORDER BY treebank, release
