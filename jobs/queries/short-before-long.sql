/* Do short phrases sit nearer their head? Of the pairs of sisters on one side of it that differ in
   size, the percentage where the shorter is the nearer. Chance is 50.
   All splits. Roots and punctuation are no sisters, but punctuation counts in a phrase's size. */
WITH phrases AS (
    SELECT
        release, treebank, head_key, distance, subtree_size,
        CASE WHEN displacement > 0 THEN 'before the head' ELSE 'after the head' END AS side
    FROM arcs
    WHERE head <> 0 AND upos <> 'PUNCT'
),
sisters AS (
    SELECT head_key, side, distance AS sister_distance, subtree_size AS sister_size
    FROM phrases
)
SELECT
    treebank,
    side,
    COUNT(*) AS pairs,
    AVG(CASE WHEN distance < sister_distance THEN 100 ELSE 0 END) AS shorter_is_nearer,
    release
FROM phrases JOIN sisters USING (head_key, side)
WHERE subtree_size < sister_size
GROUP BY release, treebank, side
ORDER BY treebank, release, side
