/* The percentages of a treebank's trees that are projective, that have one gap or more than one,
   and that are ill-nested; and the crossings in 1,000 words.
   All splits. Root arcs cross nothing, and punctuation counts. It needs a run of the job arcs. */
SELECT
    treebank,
    family,
    genus,
    COUNT(*) AS sentences,
    100 * AVG(CAST(is_projective AS DOUBLE)) AS projective,
    100 * AVG(CAST(gap_degree = 1 AS DOUBLE)) AS gap_degree_1,
    100 * AVG(CAST(gap_degree > 1 AS DOUBLE)) AS gap_degree_more,
    100 * AVG(CAST(NOT is_well_nested AS DOUBLE)) AS ill_nested,
    1000 * CAST(SUM(crossings) AS DOUBLE) / SUM(length) AS crossings_in_1000
FROM sentences JOIN treebanks USING (treebank)
GROUP BY treebank, family, genus
ORDER BY family, genus, treebank
