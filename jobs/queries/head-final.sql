/* The percentage of arcs whose head comes last: overall, of a verb's objects, and of a noun's
   adjectives. All splits. Root arcs and punctuation are left out. */
WITH directions AS (
    SELECT *, CASE WHEN displacement > 0 THEN 100 ELSE 0 END AS is_final
    FROM arcs
    WHERE head <> 0 AND upos <> 'PUNCT'
)
SELECT
    treebank,
    AVG(is_final) AS overall,
    AVG(CASE WHEN deprel_base = 'obj' AND head_upos = 'VERB' THEN is_final END) AS object_verb,
    AVG(CASE WHEN deprel_base = 'amod' AND upos = 'ADJ' AND head_upos = 'NOUN' THEN is_final END)
        AS adjective_noun,
    release
FROM directions
GROUP BY release, treebank
ORDER BY treebank, release
