/* How many arcs pass over a gap between two words: the mean over all gaps, the mean of each
   sentence's greatest number, and the greatest of all.
   All splits. Root arcs are left out, and punctuation counts. It needs a run of the job arcs. */
SELECT
    treebank,
    family,
    genus,
    CAST(SUM(total_distance) AS DOUBLE) / SUM(length - 1) AS mean_flux,
    AVG(max_flux) AS mean_of_greatest,
    MAX(max_flux) AS greatest
FROM sentences JOIN treebanks USING (treebank)
WHERE length > 1
GROUP BY treebank, family, genus
ORDER BY family, genus, treebank
