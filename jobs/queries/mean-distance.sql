/* Mean dependency distance: pooled over arcs, and as the mean of the sentences' means.
   All splits. Root arcs are left out. Punctuation counts, but for the last column, where it is
   removed and the words are renumbered. A sentence with no arcs has no mean. */
WITH sums AS (
    SELECT
        release,
        treebank,
        SUM(distance) AS total,
        COUNT(distance) AS links,
        AVG(distance) AS mean,
        SUM(ABS(displacement_no_punct)) AS total_no_punct,
        COUNT(displacement_no_punct) AS links_no_punct
    FROM arcs
    GROUP BY release, treebank, sentence_key
)
SELECT
    treebank,
    CAST(SUM(total) AS DOUBLE) / SUM(links) AS pooled,
    AVG(mean) AS mean_of_sentences,
    CAST(SUM(total_no_punct) AS DOUBLE) / SUM(links_no_punct) AS pooled_no_punct,
    release
FROM sums
GROUP BY release, treebank
ORDER BY treebank, release
