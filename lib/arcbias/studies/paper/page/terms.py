"""The explanations that every report on the bias gives, in the same words."""

CLAIM = "a closer fit between an algorithm's bias and a treebank goes with better parsing"
SHORT_CLAIM = "a bias that fits the treebank goes with better parsing"
BIAS = (
    "A transition-based algorithm builds a tree in small moves. Its bias is the lengths and"
    " directions of the arcs that it builds when it moves at random. The earth mover's distance"
    " (EMD) says how far those lie from a treebank's arcs, in words, so a small EMD is a close fit."
    " The unlabelled attachment score (UAS) is the percentage of words that get the right head."
)
DELTA_UAS = (
    "δUAS is an algorithm's UAS minus the mean UAS of its group on the same treebank. There are two"
    " groups: projective algorithms, whose arcs never cross, and non-projective ones."
)
READINGS = (
    "The paper, Anderson & Gómez-Rodríguez (2020), does not say which arcs it counts, and a choice"
    " of those is called a reading here. The paper reading is our guess at theirs: it counts arcs"
    " from the root in the random trees, but not in the treebank. The matched reading counts the"
    " same arcs in both."
)
R_WITHIN = (
    "r is the correlation of δUAS with the EMD, and is negative if a close fit goes with good"
    " parsing. An algorithm that is better and closer everywhere would give such an r by itself. So"
    " the test is of r_within: the same correlation after each algorithm's own average, and each"
    " treebank's, has been subtracted from both."
)
SLOPE = (
    "Treebanks of one genus, such as Germanic, are averaged into one cluster, since related"
    " languages are not independent evidence. The slope is the change in UAS, in points, that goes"
    " with one more word of EMD, after each cluster's and each algorithm's own average has been"
    " subtracted. If a close fit helps, it is negative. p is the chance of so negative a slope if"
    " the clusters' EMDs are shuffled."
)
ON_PUBLISHED = (
    "The paper reading was chosen from about 200 for coming closest to the published figures, on 22"
    " treebanks of Universal Dependencies (UD) 2.1. So agreement on those treebanks confirms"
    " nothing."
)
NOT_A_CAUSE = (
    "This is a correlation over treebanks, and shows no cause. The study word-order changes the fit"
    " itself, by reordering words. On the treebanks that the manual reports it found the opposite"
    " sign under the paper reading, and under the matched reading a sign that turns on one order."
)
ON_PARSERS = (
    "A greedy parser never takes a move back, a static oracle teaches it only from right moves, and"
    " gold tags are the treebank's own. For other kinds, see arcbias run learners."
)
