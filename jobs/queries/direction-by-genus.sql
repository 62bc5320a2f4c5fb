/* The percentage of each relation's arcs whose head comes last, in each genus of languages.
   All splits. Root arcs and punctuation are left out. A treebank counts if it has 20 arcs of the
   relation. Each language has the same weight, and so has each treebank of a language.
   It needs a run folder. */
WITH by_treebank AS (
    SELECT
        treebank,
        deprel_base AS relation,
        100 * AVG(CAST(displacement > 0 AS DOUBLE)) AS head_final
    FROM arcs
    WHERE head <> 0 AND upos <> 'PUNCT'
    GROUP BY treebank, deprel_base
    HAVING COUNT(*) >= 20
),
by_language AS (
    SELECT COALESCE(family, language) AS family, genus, relation, AVG(head_final) AS head_final
    FROM by_treebank JOIN treebanks USING (treebank)
    GROUP BY family, genus, language, relation
)
SELECT family, genus, relation, COUNT(*) AS languages, AVG(head_final) AS head_final
FROM by_language
GROUP BY family, genus, relation
ORDER BY family, genus, relation
