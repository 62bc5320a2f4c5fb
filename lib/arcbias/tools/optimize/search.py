"""The search. It knows no particular step, and nothing of how a trial is scored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arcbias.engine.rounds import Rounds
from arcbias.parsers.algorithm import Algorithm
from arcbias.tools.optimize.edits import Chain, Edit, Standing, Step
from arcbias.tools.optimize.survey import Survey

Scores = Mapping[str, float]
Judge = Callable[[Sequence[Algorithm]], Rounds[list[Scores]]]


class Trial(NamedTuple):
    """Settings that were tried, and what they scored."""

    step: str
    change: str
    algorithm: Algorithm
    scores: Scores
    gain: float
    """Over the best settings when it was tried."""
    kept: bool


@dataclass
class Search:
    judge: Judge
    """Scores algorithms side by side."""
    room: Callable[[int], float]
    """Given the number of trials made, how many more the budget allows now."""
    survey: Survey
    objective: str
    is_relaxed: bool
    trials: list[Trial] = field(default_factory=list)

    @property
    def best(self) -> Trial:
        return next(trial for trial in reversed(self.trials) if trial.kept)

    def impose(self, title: str, change: str, algorithm: Algorithm) -> Rounds[None]:
        """Take these settings, whatever they score."""
        (scores,) = yield from self.judge([algorithm])
        gain = self._gain(scores) if self.trials else 0.0
        self.trials.append(Trial(title, change, algorithm, scores, gain, kept=True))

    def offer(self, title: str, change: str, algorithm: Algorithm) -> Rounds[None]:
        """Try these settings, whatever the budget, and take them if they are better."""
        (scores,) = yield from self.judge([algorithm])
        gain = self._gain(scores)
        self.trials.append(Trial(title, change, algorithm, scores, gain, kept=gain > 0))

    def take(self, step: Step) -> Rounds[str | None]:
        """Follow a step's chains to their ends. Gives the reason if one was not tried.

        A round tries the first edit of every chain, and keeps the best that is worth it. Others
        that are worth it get another try on top of that.
        """
        if step.needs and (reason := self.survey.lacks(step.needs)):
            return reason
        proposed = step.propose(Standing(self.best.algorithm, self.survey))
        if not (chains := self._open(proposed)):
            idle = (self._idleness(edit) for chain in proposed for edit in chain)
            return next(
                filter(None, idle), f"nothing to try with {self.best.algorithm.parser.default_name}"
            )
        while chains:
            room = self.room(len(self.trials))
            edits = [chain[0] for place, chain in enumerate(chains) if place < room]
            winner, worthy = yield from self._round(step, edits)
            if len(edits) < len(chains):
                return "the budget was spent"
            if step.is_choice and winner is not None:
                chains = [chains[winner][1:]]
            else:
                chains = [
                    chain if place in worthy and place != winner else chain[1:]
                    for place, chain in enumerate(chains)
                    if place in worthy or self.is_relaxed
                ]
            chains = self._open(chains)
        return None

    def _round(self, step: Step, edits: Sequence[Edit]) -> Rounds[tuple[int | None, list[int]]]:
        """The place of the edit that is kept, and those of all that are worth it."""
        current = self.best.algorithm
        candidates = [edit.applied(current) or current for edit in edits]
        results = yield from self.judge(candidates)
        gains = list(map(self._gain, results))
        worthy = [place for place, edit in enumerate(edits) if edit.is_worth(gains[place], current)]
        winner = max(worthy, key=gains.__getitem__, default=None)
        self.trials += [
            Trial(step.title, str(edit), candidates[at], results[at], gains[at], kept=at == winner)
            for at, edit in enumerate(edits)
        ]
        return winner, worthy

    def _open(self, chains: Sequence[Chain]) -> list[Chain]:
        """Without the edits that would change nothing, or do not apply."""
        current = self.best.algorithm
        remaining = (
            [edit for edit in chain if edit.applied(current) and not self._idleness(edit)]
            for chain in chains
        )
        return [chain for chain in remaining if chain]

    def _idleness(self, edit: Edit) -> str | None:
        """Why a column that an edit is about carries nothing, if one does."""
        texts = " ".join((*edit.add, *edit.drop))
        reasons = (why for name, why in self.survey.idle_columns.items() if f"{name}(" in texts)
        return next(reasons, None)

    def _gain(self, scores: Scores) -> float:
        return scores[self.objective] - self.best.scores[self.objective]
