"""Let a cell that the user has since changed in their file win over an earlier correction."""

import json
import unicodedata
from pathlib import Path

from hardattn.data.corrections import CorrectionsFile
from hardattn.data.outputs import unused
from hardattn.dataset import RawDataset, rows_by_input, select_rows
from hardattn.errors import warn
from hardattn.storage.files import write_atomically


def drop_outdated(corrections: Path, rows: RawDataset, record: Path) -> None:
    """Remove the corrections that contradict a form which `rows` have gained since the last call.

    `record` holds the forms from one call to the next. The removed lines stay in a copy.
    """
    file, now = CorrectionsFile(corrections, has_tags=None), _forms(rows)
    before, kept = json.loads(record.read_bytes()) if record.exists() else now, file.read()
    changed = {name for name in now if now[name] != before.get(name)}
    outdated = [name for name, own in _forms(kept).items() if name in changed and own != now[name]]
    if outdated:
        write_atomically(copy := unused(corrections), corrections.read_bytes(), like=corrections)
        for line in (select_rows(kept, [row]) for row in range(len(kept))):
            if _forms(line).keys() & outdated:
                file.remove(line)
        warn(
            f"Your file has new forms for {len(outdated):,} corrected cell(s), such as "
            f"{outdated[0]!r}, and these replace the corrections. {copy} has the earlier ones."
        )
    if before is now or before != now:
        write_atomically(record, json.dumps(now, ensure_ascii=False).encode())


def _forms(data: RawDataset) -> dict[str, list[str]]:
    """Return the forms of each source and its tags, as text in which Hangul is composed."""

    def text(symbols: list[str] | tuple[str, ...]) -> str:
        return unicodedata.normalize("NFC", "".join(symbols))

    targets = data.gold_targets
    return {
        f"{text(source)} {';'.join(tags)}".strip(): sorted({text(targets[row]) for row in rows})
        for (source, tags), rows in rows_by_input(data).items()
    }
