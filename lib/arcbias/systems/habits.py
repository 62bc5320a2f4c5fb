"""What can be learnt of any system by watching it move."""

import random
from collections.abc import Callable

from arcbias.systems.configuration import NONE, ROOT, Configuration, head_of, reset, sentence_length
from arcbias.systems.steps import joined_steps, one_of
from arcbias.systems.system import System, Variant

_WALKS, _WORDS_OF_A_WALK = 40, 5


def absence_in(system: System) -> Callable[[Configuration, int], bool]:
    origins, item_at = len(system.origins), one_of(system.origins)

    def is_gone(configuration: Configuration, item: int) -> bool:
        """Whether no address can reach an item."""
        for origin in range(origins):
            for position in range(sentence_length(configuration) + 1):
                found = item_at(configuration, origin, position)
                if found == item:
                    return False
                if found == NONE:
                    break
        return True

    return is_gone


def habits_of(system: System) -> tuple[bool, bool]:
    """Two things that random walks show of a system.

    It is *eager* if a word with a head on its left can still get dependents, and it *forgets* if a
    word that no address reaches never comes back.
    """
    steps, is_gone, choose = joined_steps(system), absence_in(system), random.Random(0).choice
    configuration = Variant(system, system.roots[0]).new_configuration(_WORDS_OF_A_WALK)
    is_eager, forgets, words = False, True, range(1, _WORDS_OF_A_WALK + 1)
    for _ in range(_WALKS):
        reset(configuration, len(words))
        steps.start(configuration)
        gone: set[int] = set()
        while permitted := steps.permitted(configuration):
            move = choose([each for each in system.moves if permitted >> each & 1])
            head = steps.arc(configuration, move)[0]
            is_eager |= head > ROOT and NONE < head_of(configuration, head) < head
            steps.make(configuration, move, NONE)
            before, gone = gone, {word for word in words if is_gone(configuration, word)}
            forgets &= before <= gone
    return bool(is_eager), forgets
