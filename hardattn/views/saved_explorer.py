"""Prepare an explorer's tracers for a saved page. web/saved_explorer.js reads the result."""

from hardattn.views.page_model import pack_model, runs_in_page
from hardattn.views.trace import Trace
from hardattn.views.tracers import ModelTracer, PairInput, Tracer, try_trace

# If a lattice has more arcs than this, its n-best list is saved without snapshots.
_MAX_ARCS_WITH_SNAPSHOTS = 10_000


def saved_tracer(
    name: str, tracer: Tracer, given: PairInput, scripts: dict[str, str] | None
) -> Trace:
    """Return the trace of the saved input, and the means to trace others.

    Those means are the model, whose script is added to `scripts`. If `scripts` is None, or a page
    cannot run the model, they are the finished traces of the n-best list.
    """
    pair, trace = try_trace(tracer, given, with_snapshots=True)
    saved: Trace = {"name": name, "separators": tracer.separators, "trace": trace}
    if scripts is not None and isinstance(tracer, ModelTracer) and runs_in_page(tracer.model):
        return saved | {"model": pack_model(tracer.model, scripts), "nbest": []}
    is_small = pair is not None and pair.lattice.policy.size <= _MAX_ARCS_WITH_SNAPSHOTS
    nbest = [
        try_trace(tracer, given._replace(target=each["symbols"]), is_small)[1] | {"isSaved": True}
        for each in trace.get("nbest", [])
    ]
    return saved | {"model": None, "nbest": nbest}
