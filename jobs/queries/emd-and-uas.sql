/* Does a small EMD go with a high delta UAS? The points of the bin 10-12, and their group's r.
   Test splits of the treebanks that meet the size rule, with roots and punctuation as the run's
   reading has them. The UAS is that of the whole split; bin_scores has the bin's own. */
WITH points AS (
    SELECT treebank, algorithm, "group", emd, delta_uas
    FROM emd JOIN scores USING (treebank, algorithm)
    WHERE bin = '10-12'
        AND emd IS NOT NULL
        AND treebank NOT IN (SELECT treebank FROM skipped WHERE analysis = 'correlations')
),
groups AS (
    SELECT "group", CORR(emd, delta_uas) AS r FROM points GROUP BY "group"
)
SELECT "group", r, treebank, algorithm, emd, delta_uas
FROM points JOIN groups USING ("group")
ORDER BY "group" DESC, emd, treebank, algorithm
