"""Choose the pair that a notebook shows."""

from hardattn.analysis.alignments import most_ambiguous
from hardattn.data.entries import tidy
from hardattn.dataset import select_rows
from hardattn.errors import SettingsError
from hardattn.runs.parameters import require
from hardattn.runs.project import Project
from hardattn.text.notation import split_tags
from hardattn.transducer import Transducer

_EXAMPLES_TRIED = 200


def choose_example(
    data: Project,
    source: str = "",
    target: str = "",
    tags: str = "",
    *,
    model: Transducer | None = None,
) -> tuple[list[str], list[str] | None, list[str] | None]:
    """Return one pair to show, split into symbols as the data was.

    Args:
        data: The result of `load_data`.
        source, target, tags: The pair, written as in the data. Without a source, a short dev pair
            is chosen that needs more than copying.
        model: With a model, the pair chosen is one that it finds likely, and whose probability
            it spreads most evenly over several paths.

    Returns:
        The source, the target and the tags. An empty target or empty tags are None.

    Raises:
        SettingsError: The source lacks tags that the data has, or only the source is missing.
    """
    require(source=source, target=target, tags=tags)
    notation = data.train.notation
    assert notation is not None
    source, target, tags = (tidy(text, notation.normalize) for text in (source, target, tags))
    if source:
        if data.train.features is not None and not tags:
            usual = ";".join(data.train.features[0])
            raise SettingsError(
                f"{data.name} has tags, so a source needs them too, like {usual!r}."
            )
        return (
            notation.split(source, notation.source_sep),
            notation.split(target, notation.target_sep) or None,
            split_tags(tags) or None,
        )
    if target or tags:
        raise SettingsError("target and tags need a source.")
    pool = data.dev or data.train
    assert pool.targets is not None
    pairs = list(zip(pool.sources, pool.targets, strict=True))

    def drawbacks(row: int) -> tuple[bool, bool, int]:
        x, t = pairs[row]
        # A short ending fits in one slot, so it would not show how slots work.
        short_ending = pool.features is not None and len(t) < len(x) + 2
        return t[: len(x)] == x or len(t) == len(x), short_ending, abs(len(x) - 7)

    rows = sorted(range(len(pool)), key=drawbacks)[:_EXAMPLES_TRIED]
    row = rows[most_ambiguous(model, select_rows(pool, rows)) if model else 0]
    return *pairs[row], pool.features[row] if pool.features else None
