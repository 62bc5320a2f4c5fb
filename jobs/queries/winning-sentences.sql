/* The sentences on which arc-eager gets more heads right than arc-standard, widest lead first.
   Test splits. Root arcs and punctuation count. The line is that of the sentence's first word. */
WITH sentences AS (
    SELECT
        treebank,
        seed,
        MIN(file) AS file,
        MIN(line) AS line,
        MIN(sent_id) AS sent_id,
        MIN(sentence_length) AS words,
        SUM(CASE WHEN algorithm = 'arc-eager' AND pred_head = head THEN 1 ELSE 0 END) AS winner,
        SUM(CASE WHEN algorithm = 'arc-standard' AND pred_head = head THEN 1 ELSE 0 END) AS loser
    FROM predictions JOIN arcs USING (treebank, sentence_key, word_key)
    GROUP BY treebank, seed, sentence_key
    HAVING COUNT(DISTINCT CASE WHEN algorithm IN ('arc-eager', 'arc-standard') THEN algorithm END) = 2
)
SELECT treebank, file, line, sent_id, words, winner, loser, winner - loser AS lead, seed
FROM sentences
WHERE winner > loser
ORDER BY lead DESC, treebank, file, line, seed
