/* UAS and LAS by sentence length, and by the gold depth, relation and projectivity.
   Test splits. Root arcs and punctuation count, and labels are cut at the colon, as in UD.
   With several seeds, the scores are their mean. */
WITH words AS (
    SELECT
        treebank, algorithm, seed, sentence_length, depth, deprel_base, is_nonprojective,
        CASE WHEN pred_head = head THEN 100 ELSE 0 END AS right_head,
        CASE WHEN pred_head = head AND SPLIT_PART(pred_deprel, ':', 1) = deprel_base THEN 100 ELSE 0 END
            AS right_arc
    FROM predictions JOIN arcs USING (treebank, word_key)
),
factors AS (
    SELECT *, 'length' AS factor, CAST(sentence_length AS VARCHAR) AS value FROM words
    UNION ALL
    SELECT *, 'depth' AS factor, CAST(depth AS VARCHAR) AS value FROM words
    UNION ALL
    SELECT *, 'relation' AS factor, deprel_base AS value FROM words
    UNION ALL
    SELECT *, 'nonprojective' AS factor, CAST(is_nonprojective AS VARCHAR) AS value FROM words
)
SELECT
    treebank, algorithm, factor, value, CAST(COUNT(*) / COUNT(DISTINCT seed) AS BIGINT) AS n,
    AVG(right_head) AS uas, AVG(right_arc) AS las
FROM factors
GROUP BY treebank, algorithm, factor, value
ORDER BY treebank, algorithm, factor, TRY_CAST(value AS INT), value
