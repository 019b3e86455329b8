"""Finds a model's files in a folder or on the Hugging Face hub."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rootway.contracts.errors import EncoderUnavailableError


def find_file(model: str, folder: Path, names: Sequence[str]) -> Path:
    """The first of `names` that the model has. The network is used only when none of them is on this machine."""
    local = folder / Path(model).expanduser()
    if not local.is_dir():
        return _from_hub(model, names)
    for name in names:
        if (local / name).is_file():
            return local / name
    raise EncoderUnavailableError(f"The encoder's folder {local} has no {' or '.join(names)}.")


def _from_hub(model: str, names: Sequence[str]) -> Path:
    """Looks in the hub's cache by its documented layout, since importing its client takes a tenth of a second."""
    from huggingface_hub.constants import HF_HUB_CACHE

    kept = Path(HF_HUB_CACHE, "--".join(("models", *model.split("/"))))
    with suppress(OSError, ValueError):
        snapshot = kept / "snapshots" / (kept / "refs" / "main").read_text(encoding="ascii")
        for name in names:
            if (snapshot / name).is_file():
                return snapshot / name
    return _download(model, names)


def _download(model: str, names: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HFValidationError, RemoteEntryNotFoundError

    for name in names:
        try:
            return Path(hf_hub_download(model, name))
        except RemoteEntryNotFoundError:
            continue
        except HFValidationError:
            raise EncoderUnavailableError(f"The encoder {model!r} is neither a folder nor a hub name.") from None
        except Exception as error:  # The client raises its transport's errors as well as its own.
            raise EncoderUnavailableError(
                f"The encoder {model} could not be downloaded ({type(error).__name__}). "
                "Check the name and the network, or set encoder.model to a folder that holds it."
            ) from error
    raise EncoderUnavailableError(f"The encoder {model} has no {' or '.join(names)}. Name its file in encoder.file.")
