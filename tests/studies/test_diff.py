import gzip
import re
import shutil
from collections import Counter
from pathlib import Path

import conllu
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arcbias
from arcbias.tools.diff.tables import differences
from tests.mirror import packed
from tests.support import made_up_text, manifest, sentence, table, write
from tests.treebank.test_dropping import tabbed

SPLITS = ("train", "dev", "test")


@pytest.fixture
def diff(cli, no_figures):
    """It makes no report."""
    return lambda *arguments: cli("diff", *arguments, "--workers", "1", "--cache", "cache")


def between(old, new, tmp_path):
    """For the texts of one split, or of several by their names."""
    sides = []
    for side in (old, new):
        texts = side if isinstance(side, dict) else {"test": side}
        sides.append(
            {name: arcbias.read(write(tmp_path / name, text)) for name, text in texts.items()}
        )
    return differences(*sides)


def named(name, words):
    forms = words.split()
    return (f"# sent_id = {name}\n" if name else "") + sentence(range(len(forms)), forms)


def sentences_in(folder):
    found = {}
    for file in folder.glob("*.conllu.gz"):
        for tokens in conllu.parse(gzip.decompress(file.read_bytes()).decode()):
            found[tokens.metadata["sent_id"]] = [dict(each) for each in tokens]
    return found


def words_by_place(tokens):
    """Each word under its characters in the text, and its number within its token."""
    words, start, inner = {}, 0, []
    for token in tokens:
        if isinstance(token["id"], tuple) or not inner:
            first, _, last = token["id"] if isinstance(token["id"], tuple) else [token["id"]] * 3
            span, inner = (
                (start, start := start + len(token["form"].replace(" ", ""))),
                [*range(first, last + 1)],
            )
        if isinstance(token["id"], int):
            inner.remove(token["id"])
            words[span, token["form"].lower()] = token
    return words


def test_french_partut_agrees_with_the_conllu_package_under_any_folder_names(diff, ud):
    folders = [ud / release / "UD_French-ParTUT" for release in ("2.17", "2.18")]
    old, new = map(sentences_in, folders)
    changed = {name for name in new if old[name] != new[name]}
    relations, lost, gained, trees = Counter(), 0, 0, 0
    for name in changed:
        before, after = words_by_place(old[name]), words_by_place(new[name])
        pairs = ((before[key]["deprel"], after[key]["deprel"]) for key in before.keys() & after)
        relations.update(pair for pair in pairs if pair[0] != pair[1])
        lost, gained = lost + len(before.keys() - after), gained + len(after.keys() - before)
        arcs = (
            [(key, each["head"], each["deprel"]) for key, each in side.items()]
            for side in (before, after)
        )
        trees += next(arcs) != next(arcs)

    for names in (folders, ["before", "my copy"]):
        for folder, name in zip(folders, names, strict=True):
            if not Path(name).exists():
                shutil.copytree(folder, name)
        said = diff(*names).out
        assert f"{len(changed)} sentences changed ({trees} in their trees)." in said
        changes = table("changes", "out/diff")
        assert sorted(changes["sent_id", "status"].rows()) == sorted(
            (each, "changed") for each in changed
        )
        assert {(a, b): n for _, a, b, n in table("relations", "out/diff").rows()} == relations
        fields = dict(table("fields", "out/diff")["field", "words"].rows())
        assert (fields["word removed"], fields["word added"]) == (lost, gained)
    assert (trees, relations["fixed", "case"], lost) == (264, 81, 10)
    for folder, side in zip(folders, ("old_", ""), strict=True):
        file, line, name = changes[f"{side}file", f"{side}line", "sent_id"].row(-1)
        above = gzip.decompress((folder / file).read_bytes()).decode().split("\n")[: line - 1]
        assert [each for each in above if "sent_id" in each][-1].endswith(f"= {name}")


EDITS = ("none", "relation", "head", "tag", "form", "token", "cut", "remove", "insert")


def as_text(sentences, names):
    text = ""
    for (_, words), name in zip(sentences, names, strict=True):
        forms, tags, heads, labels = zip(*words, strict=True)
        text += (f"# sent_id = {name}\n" if name else "") + sentence(heads, forms, tags, labels)
    return text


def edited(name, words, edit, place):
    """The sentences that take its place, the rows of `changes` for them, and the fields' counts."""
    words, word = [list(each) for each in words], place + 1
    if edit in ("none", "remove"):
        return ([(name, words)], [], {}) if edit == "none" else ([], [(name, "removed")], {})
    if edit == "insert":
        return (
            [(name, words), (f"{name}+", [[f"new{name}", "X", 0, "root"]])],
            [(f"{name}+", "added")],
            {},
        )
    if edit == "cut":
        rest = [
            [form, tag, max(head - place, 0), label] for form, tag, head, label in words[place:]
        ]
        rows = [(name, "changed"), (f"{name}b", "added")]
        return [(name, words[:place]), (f"{name}b", rest)], rows, {"word removed": len(rest)}
    if edit == "token":
        words = [[form, tag, head + (head > word), label] for form, tag, head, label in words]
        form, *rest = words[place]
        words[place : place + 1] = [[form[:1], *rest], [form[1:], "X", word, "goeswith"]]
        fields = {
            "word removed": 1,
            "word added": 2,
            "head": sum(each[2] == word for each in words) - 1,
        }
        return [(name, words)], [(name, "changed")], fields
    column, field, value = {
        "form": (0, "form", "typo"),
        "tag": (1, "upos", "NOUN"),
        "head": (2, "head", 0),
        "relation": (3, "deprel", "obj"),
    }[edit]
    words[place][column] = value
    return [(name, words)], [(name, "changed")], {field: 1}


@settings(max_examples=60)
@given(st.randoms(use_true_random=True), st.booleans())
def test_just_the_edits_that_were_made_are_found(tmp_path_factory, generator, has_ids):
    """Without ids, a sentence whose text is edited has no partner, so those edits are left out."""
    old, new, expected, fields = {}, {split: [] for split in SPLITS}, [], Counter()
    edits = EDITS if has_ids else tuple(each for each in EDITS if each not in ("form", "cut"))
    for split in SPLITS:
        old[split] = []
        for number in range(generator.randint(1, 6)):
            name, length = f"{split}{number}", generator.randint(2, 6)
            words = [
                [f"{name}w{n}", "X", generator.randint(min(n, 1), n), "dep"] for n in range(length)
            ]
            old[split].append((name, words))
            edit = generator.choice(edits)
            sentences, rows, counts = edited(name, words, edit, generator.randrange(1, length))
            home = generator.choice([split, split, *SPLITS])
            new[home] += sentences
            expected += rows + [(name, "moved")] * (home != split and edit != "remove")
            fields += counts
    for sentences in new.values():
        generator.shuffle(sentences)

    def texts(side):
        return {
            split: as_text(own, [name * has_ids for name, _ in own])
            for split, own in side.items()
            if own
        }

    found = between(texts(old), texts(new), tmp_path_factory.mktemp("diff"))
    rows = found["changes"]["status", "split", "sentence"].iter_rows()
    names = [
        ((old if status == "removed" else new)[split][n][0], status) for status, split, n in rows
    ]
    assert sorted(names) == sorted(expected)
    assert dict(found["fields"]["field", "words"].rows()) == fields
    assert found["relations"].rows() == [("dep", "obj", fields["deprel"])] * bool(fields["deprel"])
    assert found["tags"].rows() == [("X", "NOUN", fields["upos"])] * bool(fields["upos"])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("1:a 2:b 3:c 4:d", "1:a 2:x 3:b 4:c 5:d", [("2", "added")]),
        ("1:a 2:b 3:c 4:d", "1:a 2:c 3:d", [("2", "removed")]),
        ("1:a 2:b", "x:a y:b", []),
        ("1:a 2:b", ":b :a", []),
        ("1:a 2:b 3:c", "1:a 2:c", [("2", "removed")]),
        ("1:a 2:b", "1:a 2:x 3:b", [("2", "added")]),
        ("1:a 2:b 3:c 4:d", "1:a 2:c 3:x 4:d", [("3", "added"), ("2", "removed")]),
        ("1:a 2:b 3:the_cats 4:d", "1:a 2:the_cat 3:d", [("2", "changed"), ("2", "removed")]),
        ("1:a 2:b 3:the_cats", "1:a 2:the_cat", [("2", "changed"), ("2", "removed")]),
        ("1:item_1 2:item_2 3:item_3", "1:item_0 2:item_1 3:item_2 4:item_3", [("1", "added")]),
        ("1:yes_sir. 2:b", "1:yes_sir! 2:b 3:yes_sir.", [("1", "changed"), ("3", "added")]),
        ("1:a 2:b", "1:a 2:rewritten", [("2", "changed")]),
        ("1:a 1:b", "1:b 1:a", []),
        (":a :a :a", ":a :a", [(None, "removed")]),
    ],
)
def test_ids_that_are_renumbered_renamed_repeated_or_missing(tmp_path, old, new, expected):
    old, new = ("".join(named(*each.split(":")) for each in side.split()) for side in (old, new))
    assert between(old, new, tmp_path)["changes"]["sent_id", "status"].rows() == expected


def test_words_that_lose_their_capitals_stay_the_same_words(tmp_path):
    found = between(named(1, "The Cat Saw the"), named(1, "the cat saw the"), tmp_path)
    assert found["fields"].rows() == [("form", 3, 1)]


def test_ids_that_each_split_counts_from_one(tmp_path):
    old = {"train": named(1, "a") + named(2, "b"), "test": named(1, "c")}
    new = {"train": named(1, "a"), "test": named(1, "c c") + named(2, "d")}
    assert between(old, new, tmp_path)["changes"]["split", "sent_id", "status"].rows() == [
        ("test", "1", "changed"),
        ("test", "2", "added"),
        ("train", "2", "removed"),
    ]


def test_a_word_that_is_only_numbered_anew_is_the_same(tmp_path):
    old = """\
# sent_id = 1
1 Ven _ VERB _ _ 0 root 0:root _
1.1 x _ VERB _ _ _ _ 1:conj _
2-3 al _ _ _ _ _ _ _ _
2 a _ ADP _ _ 4 case 4:case _
3 el _ DET _ _ 4 det 4:det _
4 mar _ NOUN _ _ 1 obl 1:obl|1.1:obl _

"""
    new = """\
# sent_id = 1
# comments do not count
1 Tú _ PRON _ _ 2 nsubj 2:nsubj _
2 Ven _ VERB _ _ 0 root 0:root _
2.1 x _ VERB _ _ _ _ 2:conj _
3-4 al _ _ _ _ _ _ _ _
3 a _ ADP _ _ 5 case 5:case _
4 el _ DET _ _ 5 det 5:det _
5 mar _ NOUN _ _ 2 obl 2:obl|2.1:obl _

"""
    assert between(tabbed(old), tabbed(new), tmp_path)["fields"].rows() == [("word added", 1, 1)]
    for edit, field in {
        "3-4 al": "multiword_token",
        "2.1 x": "empty_nodes",
        "5:det": "deps",
    }.items():
        found = between(tabbed(old), tabbed(new.replace(edit, f"{edit}l")), tmp_path)
        assert found["fields"]["field"].to_list() == ["word added", field]


def test_releases_and_a_working_copy(diff, release):
    shutil.copytree(release, "next")
    Path("next/UD_Alpha-One").rename("next/UD_Alpha-New")
    shutil.rmtree("next/UD_Gamma-Three")
    write(Path("next/UD_Delta-Four/xx-ud-test.conllu"), made_up_text("new", 5))
    file = Path("next/UD_Beta-Two/xx-ud-test.conllu")
    write(file, file.read_text().replace("\tnoun\t", "\tobj\t", 1))
    assert "Renamed: Alpha-New (was Alpha-One)." in " ".join(diff(release, "next").out.split())
    columns = "treebank", "status", "changed", "added", "removed"
    assert table("totals", "out/diff")[columns].rows() == [
        ("Alpha-New", "renamed", 0, 0, 0),
        ("Beta-Two", "changed", 1, 0, 0),
        ("Delta-Four", "added", 0, 5, 0),
        ("Gamma-Three", "removed", 0, 0, 100),
    ]
    assert manifest("out/diff")["releases"] == ["next"]
    assert table("relations", "out/diff").rows() == [("Beta-Two", "noun", "obj", 1)]
    diff(release, "next", "--only", "Gamma-Three,Delta-Four", "--out", "only")
    assert table("totals", "only")["status"].to_list() == ["added", "removed"]

    shutil.copytree(file.parent, "mine")
    for number, copy in enumerate([file.parent, "mine"]):
        for order, sides in enumerate([(release, copy), (copy, release)]):
            diff(*sides, "--out", out := f"copy-{number}-{order}")
            assert table("totals", out)[columns[1:]].rows() == [("changed", 1, 0, 0)]
    assert "name the treebank's own folder" in diff(release, "next/UD_Delta-Four").err


def test_a_working_copy_fetches_just_its_own_treebank_of_a_release(cli, mirror, release):
    mirror.files["/UD_Beta-Two/r2.99.tar.gz"] = packed(release / "UD_Beta-Two")
    copy = shutil.copytree(release / "UD_Beta-Two", "UD_Beta-Two")
    run = arcbias.diff("2.99", copy, workers=1, cache="cache", download=mirror.addresses)
    assert run.table("totals")["treebank", "status"].rows() == [("Beta-Two", "unchanged")]
    assert mirror.requests == [*mirror.files]


def test_two_files_two_tables_and_a_new_order(diff, release):
    old = write(Path("xx-ud-dev.conllu"), named("a", "x y") + named("b", "z"))
    new = write(Path("mine.conllu"), named("b", "z") + named("a", "x y"))
    assert "No sentence has changed, but they stand in another order." in diff(old, new).out
    assert "No sentence has changed." in diff(old, old).out
    words = arcbias.read(release / "UD_Alpha-One")
    moved = words.with_columns(
        split=pl.when(sentence=7, split="train").then(pl.lit("dev")).otherwise("split")
    )
    found = arcbias.diff(words, moved, workers=1, cache="cache").table("changes")
    assert found["old_split", "split", "sent_id", "status"].rows() == [
        ("train", "dev", "7", "moved")
    ]


@pytest.mark.parametrize("source", ["UD_Alpha-One", "UD_Alpha-One/mine-test.conllu"])
def test_a_filtered_table_keeps_its_files_and_lines(diff, release, source):
    for file in [*(release / "UD_Alpha-One").iterdir()]:
        file.rename(file.with_name(file.name.replace("xx-ud", "mine")))
    words = arcbias.read(release / source).filter(pl.col("sentence") % 3 == 2)
    new = words.with_columns(lemma=pl.lit("new"))
    found = arcbias.diff(words, new, workers=1, cache="cache").table("changes")
    assert found["file", "line"].equals(words.filter(id=1)["file", "line"])


def test_a_broken_edition_is_named_and_is_in_no_count(diff, release):
    shutil.copytree(release, "next")
    file = release / "UD_Beta-Two/xx-ud-test.conllu"
    write(file, file.read_text().replace("\t0\troot", "\t99\troot", 1))
    result = diff(release, "next")
    assert result.code == 1
    assert "Failed, and left out of all counts: 1 treebank." in result.out
    assert re.search(r"in the old edition: .*xx-ud-test.conllu:", result.out)
    assert "Skipped: 1 broken sentence." in diff(release, "next", "--skip-broken").out
    assert "no such file" in diff("nowhere", "next").err
