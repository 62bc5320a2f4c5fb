"""The sets of features `rich` and `lean`, after Zhang & Nivre (2011), written for any system.

`A` and `B` are the system's two targets, `Z` and `Y` the items to the left of those, and `C`, `D`
and `E` the words that come next. `tag` is the main column of tags, and `other` the second.
"""

import re

from arcbias.systems.system import System

_OF_A_WORD = """
    form(X)  tag(X)  other(X)  lemma(X)  feats(X)  form(X)+tag(X)  suffix[2](X)+tag(X)
    feats[case](X)+tag(X)
"""
_OF_A_TARGET = """
    split(feats(X))  suffix[3](X)  feats[verbform](X)+tag(X)  deprel(X)
    tag(X)+lvalency(X)  tag(X)+rvalency(X)  form(X)+lvalency(X)  form(X)+rvalency(X)
    tag(X)+llabels(X)  tag(X)+rlabels(X)  form(X)+llabels(X)
    form(ldep(X))  form(rdep(X))  tag(ldep(X))  tag(rdep(X))  form(ldep2(X))
    tag(X)+deprel(ldep(X))+deprel(ldep2(X))  tag(X)+deprel(rdep(X))+deprel(rdep2(X))
    tag(X)+tag(ldep(X))+tag(ldep2(X))  tag(X)+tag(rdep(X))+tag(rdep2(X))
"""
_OF_NEIGHBOURS = """
    tag(X)+tag(W)  form(X)+tag(W)  tag(X)+form(W)  other(X)+other(W)
    feats[case](X)+tag(X)+feats[case](W)+tag(W)  distance(X,W)+tag(X)+tag(W)
"""
_OF_THE_TARGETS = """
    lemma(A)+lemma(B)  form(A)+form(B)  lemma(A)+tag(B)  tag(A)+lemma(B)  feats(A)+feats(B)
    feats(A)+tag(B)  tag(A)+feats(B)  suffix[2](A)+suffix[2](B)  suffix[2](A)+tag(B)
    tag(A)+suffix[2](B)  lemma(A)+feats[case](B)  feats[case](A)+lemma(B)
    feats[number](A)+feats[number](B)+tag(A)+tag(B)
    feats[gender](A)+feats[gender](B)+tag(A)+tag(B)
    feats[verbform](A)+feats[verbform](B)+tag(A)+tag(B)
    distance(A,B)  distance(A,B)+form(A)  distance(A,B)+form(B)
    tag(A)+tag(B)+deprel(ldep(A))  tag(A)+tag(B)+deprel(rdep(A))
    tag(A)+tag(B)+deprel(ldep(B))  tag(A)+tag(B)+deprel(rdep(B))
    tag(A)+tag(B)+form(ldep(A))  tag(A)+tag(B)+form(ldep(B))  form(A)+form(ldep(B))
    tag(A)+tag(B)+llabels(B)  tag(A)+tag(B)+rlabels(A)
    tag(A)+tag(succ(A))+tag(pred(B))+tag(B)  tag(pred(A))+tag(A)+tag(B)
    tag(A)+tag(B)+tag(succ(B))
    form(head(A))  tag(head(A))+tag(A)+tag(B)  deprel(head(A))
    tag(head(head(A)))+tag(head(A))+tag(A)
    tag(Z)+tag(A)+tag(B)  tag(A)+tag(B)+tag(C)  tag(B)+tag(C)+tag(D)  tag(C)+tag(D)+tag(E)
    tag(Y)+tag(Z)+tag(A)  form(B)+form(C)  form(D)  tag(D)  other(D)  form(Y)  tag(Y)
    tag(Z)+llabels(Z)  tag(Z)+rlabels(Z)  tag(Z)+tag(A)+deprel(rdep(Z))
"""


_LEAN = """
    form(A)  tag(A)  feats(A)  suffix[3](A)  form(B)  tag(B)  feats(B)  suffix[3](B)
    form(C)  tag(C)  feats(C)  tag(Z)  tag(C)+tag(D)  tag(B)+tag(C)  tag(B)+form(C)
    tag(A)+tag(B)  form(A)+tag(B)  tag(A)+form(B)  feats(A)+tag(B)  tag(A)+feats(B)
    feats[case](A)+tag(A)+feats[case](B)+tag(B)  distance(A,B)+tag(A)+tag(B)
    tag(Z)+tag(A)+tag(B)  tag(A)+tag(B)+tag(C)  tag(B)+tag(C)+tag(D)  tag(C)+tag(D)+tag(E)
    tag(A)+deprel(A)  tag(A)+llabels(A)  tag(A)+rlabels(A)  tag(B)+llabels(B)  tag(B)+rlabels(B)
    form(ldep(A))  form(ldep(B))  tag(A)+tag(B)+llabels(B)  tag(A)+tag(B)+deprel(ldep(A))
    tag(A)+tag(B)+deprel(rdep(A))  tag(A)+tag(B)+form(ldep(B))  form(A)+form(ldep(B))
    tag(pred(A))+tag(A)+tag(B)  tag(A)+tag(succ(A))+tag(pred(B))+tag(B)
"""
FEATURE_SETS = {
    "rich": " ".join(
        [
            *(_OF_A_WORD.replace("X", word) for word in "ZABC"),
            *(_OF_A_TARGET.replace("X", word) for word in "AB"),
            *(_OF_NEIGHBOURS.replace("X", a).replace("W", b) for a, b in ("ZA", "AB", "BC")),
            _OF_THE_TARGETS,
        ]
    ),
    "lean": _LEAN,
}


def features_of_set(name: str, system: System, tag: str) -> list[str]:
    """The rich ones start with the system's default ones."""
    defaults = system.features.replace("upos", tag).split() if name == "rich" else []
    names = dict(zip("YZABCDE", window(system), strict=True))
    names |= {"tag": tag, "other": "xpos" if tag == "upos" else "upos"}
    filled = re.sub(r"\b(?:[A-Z]|tag|other)\b", lambda name: names[name[0]], FEATURE_SETS[name])
    return list(dict.fromkeys([*defaults, *filled.split()]))


def window(system: System) -> list[str]:
    """Two addresses before the targets, the targets, and three after them."""
    first, second = system.targets
    origins = list(system.origins)
    ahead = "b" if "b" in origins else origins[:2][-1]
    behind, depth = first.rstrip("0123456789"), int(re.sub(r"^\D*", "", first))
    after = [f"{ahead}{position}" for position in range(4) if f"{ahead}{position}" != second]
    return [f"{behind}{depth + 2}", f"{behind}{depth + 1}", first, second, *after[:3]]
