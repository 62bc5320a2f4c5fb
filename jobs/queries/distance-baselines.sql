/* The mean total distance of a sentence against its three baselines, by language family and length.
   All splits. Root arcs are left out, and punctuation counts. Each language has the same weight,
   and so has each treebank of a language. It needs a run of the job arcs. */
WITH by_treebank AS (
    SELECT
        treebank,
        length,
        AVG(total_distance) AS observed,
        AVG(random_distance) AS random,
        AVG(random_projective_distance) AS random_projective,
        AVG(least_projective_distance) AS least_projective
    FROM sentences
    GROUP BY treebank, length
),
by_language AS (
    SELECT
        COALESCE(family, language) AS family,
        length,
        AVG(observed) AS observed,
        AVG(random) AS random,
        AVG(random_projective) AS random_projective,
        AVG(least_projective) AS least_projective
    FROM by_treebank JOIN treebanks USING (treebank)
    GROUP BY family, language, length
)
SELECT
    family,
    length,
    COUNT(*) AS languages,
    AVG(observed) AS observed,
    AVG(random) AS random,
    AVG(random_projective) AS random_projective,
    AVG(least_projective) AS least_projective
FROM by_language
GROUP BY family, length
ORDER BY family, length
