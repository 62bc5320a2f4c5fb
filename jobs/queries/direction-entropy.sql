/* Freedom of word order: the entropy in bits of each relation's direction, from 0 (fixed) to 1.
   All splits. Root arcs and punctuation are left out. */
WITH shares AS (
    SELECT
        release,
        treebank,
        deprel_base,
        COUNT(*) AS n,
        AVG(CASE WHEN displacement > 0 THEN 1 ELSE 0 END) AS p
    FROM arcs
    WHERE head <> 0 AND upos <> 'PUNCT'
    GROUP BY release, treebank, deprel_base
)
SELECT
    treebank,
    deprel_base,
    n,
    100 * p AS head_final,
    CASE WHEN p > 0 AND p < 1 THEN -p * LOG2(p) - (1 - p) * LOG2(1 - p) ELSE 0 END AS entropy,
    release
FROM shares
ORDER BY treebank, release, n DESC, deprel_base
