/* The sum of a sentence's distances against its expectation in a random order, by length.
   All splits. Root arcs are left out, and punctuation counts. An arc is expected to span (n + 1) / 3
   of n words, which makes (n * n - 1) / 3 for a sentence with one root. */
WITH sums AS (
    SELECT
        release,
        treebank,
        sentence_length,
        SUM(distance) AS observed,
        CAST(COUNT(distance) AS DOUBLE) * (MAX(sentence_length) + 1) / 3 AS baseline
    FROM arcs
    WHERE head <> 0
    GROUP BY release, treebank, sentence_key, sentence_length
)
SELECT
    treebank,
    sentence_length,
    COUNT(*) AS sentences,
    AVG(observed) AS observed,
    AVG(baseline) AS baseline,
    SUM(observed) / SUM(baseline) AS ratio,
    release
FROM sums
GROUP BY release, treebank, sentence_length
ORDER BY treebank, release, sentence_length
