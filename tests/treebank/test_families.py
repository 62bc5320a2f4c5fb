import csv

import pytest

from arcbias.treebank.families import Family, lineage_of
from arcbias.treebank.licences import licence_in
from tests.support import write


@pytest.mark.parametrize(
    ("treebank", "expected"),
    [
        (
            "Old_East_Slavic-RNC",
            ("Old_East_Slavic", "Indo-European", "Slavic", "Indo-European: Slavic"),
        ),
        ("basque", ("basque", "Basque", None, "Basque")),
        ("Klingon-One", ("Klingon", "Constructed", None, "Constructed")),
        ("English-Mine", ("English", "Creole", "Mine", "Creole: Mine")),
        ("Elvish-One", ("Elvish", None, None, "Elvish")),
    ],
)
def test_where_a_treebank_belongs(treebank, expected):
    own = {"klingon": "Constructed", "UD_English-Mine": {"family": "Creole", "genus": "Mine"}}
    assert lineage_of(treebank, {key: Family.model_validate(own[key]) for key in own}) == expected


def test_the_unseen_treebanks_are_in_26_clusters(ud):
    rows = list(csv.DictReader((ud / "unseen.tsv").read_text().splitlines(), delimiter="\t"))
    lineages = [lineage_of(row["treebank"]) for row in rows]
    assert [each[1:3] for each in lineages] == [
        (row["family"], row["genus"] or None) for row in rows
    ]
    assert len({each.cluster for each in lineages}) == 26


def test_a_licence_is_named_only_if_the_folder_is_clear_about_it(tmp_path):
    link = "https://creativecommons.org/licenses/by-nc-sa/4.0/legalcode"
    assert licence_in(tmp_path) is None
    write(tmp_path / "LICENSE.txt", link)
    assert licence_in(tmp_path) == "CC BY-NC-SA 4.0"
    write(tmp_path / "LICENSE.txt", f"Under CC BY-SA 4.0. See {link}")
    assert licence_in(tmp_path) == "see its LICENSE.txt"
    write(tmp_path / "README.md", "# Mine\r\nLicense: GNU GPL 3.0\r\nGenre: news\r\n")
    assert licence_in(tmp_path) == "GNU GPL 3.0"


def test_letter_case_and_outer_spaces_make_no_cluster():
    own = {"Elvish": Family.model_validate({"family": " indo-european", "genus": "baltic "})}
    assert lineage_of("Elvish-One", own).cluster == lineage_of("Lithuanian-HSE").cluster


def test_a_misspelt_key_is_refused(run):
    result = run("--parser", "none", "--set", 'families={Alpah = "Mine"}')
    assert (result.code, "called 'Alpah' (did you mean 'Alpha'?)" in result.err) == (1, True)
