/* Each sentence as the list of its words' heads. `arcbias heads` writes these with nothing else.
   All splits. A root has head 0, and punctuation counts. */
SELECT
    treebank,
    split,
    sentence,
    MIN(sent_id) AS sent_id,
    STRING_AGG(CAST(head AS VARCHAR), ' ' ORDER BY id) AS heads,
    release
FROM arcs
GROUP BY release, treebank, split, sentence
ORDER BY treebank, release, split, sentence
