"""What is worth keeping of a retired router: how it answered, how it was replaced, and the cases that told."""

import io
import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from rootway.contracts.errors import ConfigError
from rootway.contracts.terms import GENERAL
from rootway.migration.legacy import Reply
from rootway.migration.views import Disagreement
from rootway.runtime.texts import Texts


def write(
    folder: Path, summary: object, replies: Mapping[str, Reply], cases: Iterable[object], sources: Iterable[Path]
) -> list[Path]:
    """The folder is new, and only its owner may read it, since the cases are users' words."""
    answers = ({"text": text, "mission": reply.mission} for text, reply in replies.items() if not reply.error)
    files = {
        "migration.json": msgspec.json.format(msgspec.json.encode(summary)) + b"\n",
        "legacy-answers.jsonl": msgspec.json.Encoder().encode_lines(answers),
        "regression.jsonl": msgspec.json.Encoder().encode_lines(cases),
    }
    try:
        if present := [Path(os.path.abspath(file)) for file in sources if file.is_file()]:  # noqa: PTH100
            files["legacy-source.zip"] = _zipped(present)
        folder.mkdir(mode=0o700, parents=True)
        for name, body in files.items():
            (folder / name).write_bytes(body)
    except OSError as error:
        raise ConfigError(f"{error.filename or folder}: {error.strerror}; name a new folder for the archive") from None
    return [folder / name for name in files]


def _zipped(files: Sequence[Path]) -> bytes:
    root, body = os.path.commonpath([file.parent for file in files]), io.BytesIO()
    with zipfile.ZipFile(body, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
        for file in files:
            zipped.write(file, file.relative_to(root))
    return body.getvalue()


def regression_cases(disagreements: Sequence[Disagreement], texts: Texts) -> Iterator[dict[str, object]]:
    """The labelled turns that stand without their thread, and whose text is still kept."""
    seen: set[bytes] = set()
    for each in disagreements:
        if each.belongs and each.workload != "follow_up" and (text := texts.of(each.decision).get("turn")):
            if text not in seen:
                mission = None if each.belongs == GENERAL else each.belongs
                yield {"text": text.decode(), "mission": mission, "known_failure": each.verdict != "improvement"}
            seen.add(text)
