"""What the explorer shows at each step of each stage."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import NamedTuple, Protocol

import numpy as np

from hardattn.lattice.actions import Action, State, next_state
from hardattn.lattice.lattice import Lattice, Step
from hardattn.views.labels import COLOURS, joiner, probability, source_labels, visible

Cell = tuple[int, int]
Arc = tuple[int, int, Action]
_FAINTEST_ARC = 0.005


class Frame(NamedTuple):
    arcs: Mapping[Arc, float]  # each arc's width, from 0 to 1
    explanation: str  # HTML
    shades: Mapping[Cell, float] = {}  # each cell's darkness, from 0 to 1
    cell: Cell | None = None
    row: int | None = None


class Stage(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, step: int) -> Frame: ...


def _action(action: Action) -> str:
    return f'<b style="color:{COLOURS[action]}">{action.label}</b>'


def _symbol(text: str) -> str:
    return f"<b><bdi>{escape(text)}</bdi></b>"


def _table(heading: list[str], rows: list[list[str]]) -> str:
    def line(tag: str, cells: list[str]) -> str:
        style = "padding:0 12px 0 0;text-align:left;white-space:nowrap"
        return "<tr>" + "".join(f'<{tag} style="{style}">{c}</{tag}>' for c in cells) + "</tr>"

    return f"<table>{line('th', heading)}{''.join(line('td', row) for row in rows)}</table>"


class Posterior:
    """The whole posterior, then one source position at a time."""

    def __init__(self, lattice: Lattice) -> None:
        self.lattice = lattice
        self.arcs = {
            (i, j, Action(action)): float(lattice.posterior[i, j, action])
            for i, j, action in np.argwhere(lattice.posterior >= _FAINTEST_ARC).tolist()
        }

    def __len__(self) -> int:
        return len(self.lattice.source) + 3

    def __getitem__(self, step: int) -> Frame:
        lattice = self.lattice
        if lattice.log_prob == -np.inf:
            return Frame({}, f"<p>P(target | source) = <b>0</b>.</p>{_UNREACHABLE}")
        if step == 0:
            count = lattice.path_count
            paths = f"{count:,}" if count < 10**12 else f"over 10<sup>{len(str(count)) - 1}</sup>"
            return Frame(
                self.arcs,
                f"<p>P(target | source) = <b>{probability(lattice.log_prob)}</b>, the sum over "
                f"{paths} path{'s' * (count > 1)}.</p><p>An arc's width is its posterior: the "
                "share of that sum which passes through it. Arcs under "
                f"{_FAINTEST_ARC:.1%} are left out. Step on to read each row.</p>",
            )
        row = step - 1
        ranked = sorted(((share, *arc) for arc, share in self.arcs.items() if arc[0] == row))[::-1]
        lines = [
            [
                _action(a),
                str(j),
                _symbol(visible(lattice.target[j])) if a.writes else "",
                f"{p:.1%}",
            ]
            for p, _, j, a in ranked
        ]
        return Frame(
            self.arcs,
            f"<p>At i = {row}, {_symbol(source_labels(lattice.source)[row])}:</p>"
            + _table(["action", "j", "writes", "posterior"], lines),
            row=row,
        )


class BestPath:
    """The most probable path, an action at a time."""

    def __init__(self, lattice: Lattice) -> None:
        self.lattice = lattice
        self.path = lattice.best_path()

    def __len__(self) -> int:
        return len(self.path.steps) if self.path else 1

    def __getitem__(self, step: int) -> Frame:
        if self.path is None:
            return Frame({}, _UNREACHABLE)
        lattice, taken = self.lattice, self.path.steps[: step + 1]
        i, j, _, action = taken[-1]
        so_far = [visible(symbol) for symbol in lattice.target[: j + action.writes]]
        written = joiner([lattice.target]).join(so_far)
        writes = _symbol(visible(lattice.target[j])) if action.writes else "nothing"
        log_probs = [lattice._arcs[arc] for arc in taken]
        return Frame(
            {(arc.i, arc.j, arc.action): 1.0 for arc in taken},
            f"<p>At {_symbol(source_labels(lattice.source)[i])}, {_action(action)} "
            f"writes {writes}, with probability {probability(log_probs[-1])}.</p>"
            f"<p>Written so far: {_symbol(written) if written else 'nothing'}<br>"
            f"Product so far: {probability(sum(log_probs))}</p>"
            f"<p>The whole path holds {self.path.share:.1%} of P(target | source).</p>",
            cell=(i, j),
            row=i,
        )


class _Recurrence:
    """Fills the table a state at a time, and writes out each state's sum."""

    letter: str
    meaning: str
    order: int  # 1 from the start, -1 from the end

    def __init__(self, lattice: Lattice, table: np.ndarray) -> None:
        self.arcs, self.table, self.slots = lattice._arcs, table, table.shape[2]
        self.states: list[State] = [(i, j, q) for i, j, q in np.argwhere(table > -np.inf).tolist()]
        # Beyond EOS only the finished target matters, and it is shown even if it is not reached.
        end = (len(table) - 1, len(lattice.target), 0)
        self.states = [*(s for s in self.states if s[0] < end[0]), end][:: self.order]

    def terms(self, state: State) -> Iterator[tuple[Step, State]]:
        """The arcs in this state's sum, each with the state at its other end."""
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, step: int) -> Frame:
        state, table = self.states[step], self.table
        widths: dict[Arc, float] = {}
        lines = []
        for arc, other in self.terms(state):
            if (term := self.arcs[arc] + table[other]) > -np.inf:
                drawn = arc.i, arc.j, arc.action
                widths[drawn] = widths.get(drawn, 0.0) + float(np.exp(term - table[state]))
                numbers = map(probability, (table[other], self.arcs[arc], term))
                lines.append([_action(arc.action), self._name(other), *numbers])
        shades: dict[Cell, float] = {}
        for done in self.states[: step + 1]:
            # A root, because most cells hold tiny probabilities that would all look white.
            shades[done[:2]] = max(shades.get(done[:2], 0.0), float(np.exp(table[done] / 6)))
        explanation = (
            f"<p>{self._name(state)} = <b>{probability(table[state])}</b>, the probability of "
            f"{self.meaning}.</p>"
        )
        if lines:
            heading = ["action", "", self.letter, "× policy", "= term"]
            explanation += f"<p>It is the sum of:</p>{_table(heading, lines)}"
        explanation += "<p>Darker cells hold more; an arc's width is its share of this sum.</p>"
        return Frame(widths, explanation, shades, cell=state[:2])

    def _name(self, state: State) -> str:
        return f"{self.letter}{state if self.slots > 1 else state[:2]}"


class Forward(_Recurrence):
    letter, meaning, order = "α", "arriving here", 1

    def __init__(self, lattice: Lattice) -> None:
        super().__init__(lattice, lattice.log_forward)

    def terms(self, state: State) -> Iterator[tuple[Step, State]]:
        for action in Action:
            i, j = state[0] - action.advances, state[1] - action.writes
            if 0 <= i < len(self.arcs) and j >= 0:
                for q in range(self.slots):
                    if next_state((i, j, q), action, self.slots) == state:
                        yield Step(i, j, q, action), (i, j, q)


class Backward(_Recurrence):
    letter, meaning, order = "β", "finishing the target from here", -1

    def __init__(self, lattice: Lattice) -> None:
        super().__init__(lattice, lattice.log_backward)

    def terms(self, state: State) -> Iterator[tuple[Step, State]]:
        for action in Action:
            if state[0] < len(self.arcs) and self.arcs[state][action] > -np.inf:
                yield Step(*state, action), next_state(state, action, self.slots)


_UNREACHABLE = (
    "<p>No path reaches this target. It may need a symbol that can be neither copied nor "
    "written; the Forward stage shows how far the paths get.</p>"
)


def stages_of(lattice: Lattice) -> dict[str, Stage]:
    return {
        "Posterior": Posterior(lattice),
        "Best path": BestPath(lattice),
        "Forward": Forward(lattice),
        "Backward": Backward(lattice),
    }
