"""The widget that steps through a lattice."""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets as widgets

from hardattn.errors import DataError
from hardattn.lattice.lattice import Lattice
from hardattn.transducer import Transducer
from hardattn.views.drawing import draw
from hardattn.views.stages import stages_of


def explore(
    model: Transducer | Mapping[Any, Transducer] | Lattice,
    source: Sequence[str] | None = None,
    target: Sequence[str] | None = None,
    features: Sequence[str] | None = None,
) -> widgets.Widget:
    """Step through the posterior, the best path and both recurrences of one pair.

    Takes a model, a dict of models to switch between (such as `model.snapshots`), or a
    `Lattice` alone. Without a target, each model explains its own prediction.
    """
    if isinstance(model, Lattice):
        if not (source is None and target is None and features is None):
            raise DataError("A Lattice has its own source and target: call explore(lattice).")
        return _Explorer({"": model})
    models = model if isinstance(model, Mapping) else {"": model}
    if not models or not all(isinstance(each, Transducer) for each in models.values()):
        raise DataError(f"explore takes a Transducer, a dict of them or a Lattice, not {model!r}.")
    if source is None:
        raise DataError("explore needs a source, as in explore(model, list('word')).")

    def lattice_of(each: Transducer) -> Lattice:
        if target is not None:
            return each.lattice(source, target, features)
        [predicted] = each.predict([source], None if features is None else [features])
        return each.lattice(source, predicted.prediction, features)

    # All computed now, because an error inside a widget's callback would be swallowed.
    return _Explorer({str(name): lattice_of(each) for name, each in models.items()})


class _Explorer(widgets.VBox):
    def __init__(self, lattices: dict[str, Lattice]) -> None:
        self._lattices = lattices
        self._stages = {name: stages_of(lattice) for name, lattice in lattices.items()}
        self._model = widgets.Dropdown(options=list(lattices), description="Model")
        self._stage = widgets.ToggleButtons(
            options=list(self._stages[self._model.value]), style={"button_width": "7.5em"}
        )
        self._step = widgets.IntSlider(description="Step", style={"description_width": "3em"})
        self._play = widgets.Play(interval=700, show_repeat=False)
        self._picture = widgets.HTML(layout={"overflow": "auto", "max_height": "85vh"})
        self._explanation = widgets.HTML(layout={"flex": "1 1 330px", "max_width": "420px"})

        widgets.jslink((self._play, "value"), (self._step, "value"))
        self._model.observe(self._open_stage, "value")
        self._stage.observe(self._open_stage, "value")
        self._step.observe(self._show_step, "value")
        self._open_stage()
        choices = [self._stage, self._model] if len(lattices) > 1 else [self._stage]
        steppers = [self._button("Back", -1), self._button("Next", 1), self._play, self._step]
        rows = choices, steppers, [self._picture, self._explanation]
        super().__init__([widgets.Box(row, layout={"flex_flow": "row wrap"}) for row in rows])

    def _button(self, label: str, stride: int) -> widgets.Button:
        button = widgets.Button(description=label, layout={"width": "5em"})
        button.on_click(lambda _: setattr(self._step, "value", self._step.value + stride))
        return button

    def _open_stage(self, _change: object = None) -> None:
        self._frames = self._stages[self._model.value][self._stage.value]
        self._play.playing = False
        self._step.value = 0
        self._step.max = self._play.max = len(self._frames) - 1
        self._show_step()

    def _show_step(self, _change: object = None) -> None:
        frame = self._frames[self._step.value]
        self._picture.value = draw(self._lattices[self._model.value], frame)
        self._explanation.value = f'<div style="line-height:1.5">{frame.explanation}</div>'

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """Adds a still picture, for wherever there is no kernel."""
        bundle = super()._repr_mimebundle_(**kwargs)
        return bundle | {"image/svg+xml": self._picture.value, "text/plain": "<lattice explorer>"}
