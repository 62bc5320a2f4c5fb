import pytest

from arcbias import ArcbiasError
from arcbias.parsers.algorithm import Algorithm
from tests.support import algorithm_of, write

ARC_EAGER = Algorithm.of("arc-eager")


def test_root_and_allow_root_imply_each_other():
    assert ARC_EAGER.changed(allow_root=False) == ARC_EAGER.changed(root="none")
    assert ARC_EAGER.changed(root="right", allow_root=False).parser.root == "right"
    assert ARC_EAGER.changed(root="right").changed(allow_root=True) == ARC_EAGER


def test_another_system_brings_its_own_group_and_options():
    changed = ARC_EAGER.changed(root="none", allow_reduce=True, c=1).changed(system="swap-lazy")
    assert changed == algorithm_of(system="swap-lazy", c=1)


def test_the_default_features_can_read_the_other_tags():
    assert ARC_EAGER.changed(tags="xpos").parser.columns == ("form", "xpos")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'system = "swap-lazy"\nroot = "right"',
            'swap-lazy has no root = "right"; its root can be "left"',
        ),
        ('system = "arc-standard"\nallow_reduce = true', "no option allow_reduce; only arc-eager"),
        ('system = "covington"\nroot = "none"\nallow_root = true', "contradict each other"),
        ('system = "covington"\nroot = "right"\ncovered_roots = "left"', "has no effect"),
        ('system = "covington"\nfeatures = ["upos(s0)"]', "unknown address 's0'; choose from: l0"),
        ('system = "planar"\npseudo_projective = "both"', "'path' or 'head.path', not 'both'"),
        ('system = "planar"\nc = 0', "c: should be greater than 0"),
        ('system = "planar"\nc = nan', "c: should be"),
        ('system = "planar"\nroot_label = "a\\tb"', "root_label: should be a label"),
        ("c = 1", "system: must be given"),
        ('system = "planar"\nbeam = 4', "beam is a setting of learner"),
        ('system = "planar"\nlearner = "forest"', "unknown learner for the parser builtin"),
        ('system = "mst"\nc = 1', "unknown key 'c'"),
        ('system = "planar"\nparser = "mst"', "mst has no transitions, and cannot run planar"),
        ('system = "arc-hybrid"\nparser = "maltparser"', "MaltParser does not have arc-hybrid"),
        ('system = "arc-hybrid"\nallow_root = false', 'its root can be "left" or "right"'),
    ],
)
def test_settings_that_do_not_hold_together(tmp_path, text, message):
    with pytest.raises(ArcbiasError, match=f"(?s)mine.toml: .*{message}"):
        Algorithm.of(str(write(tmp_path / "mine.toml", text)))
