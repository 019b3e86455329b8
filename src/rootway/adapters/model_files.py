"""Finds a model's files in a folder or on the Hugging Face hub."""

from collections.abc import Sequence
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
    from huggingface_hub import try_to_load_from_cache

    try:
        found = [try_to_load_from_cache(model, name) for name in names]
    except ValueError:
        raise EncoderUnavailableError(f"The encoder {model!r} is neither a folder nor a hub name.") from None
    return next((Path(path) for path in found if isinstance(path, str)), None) or _download(model, names)


def _download(model: str, names: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for name in names:
        try:
            return Path(hf_hub_download(model, name))
        except RemoteEntryNotFoundError:
            continue
        except Exception as error:  # The client raises its transport's errors as well as its own.
            raise EncoderUnavailableError(
                f"The encoder {model} could not be downloaded ({type(error).__name__}). "
                "Check the name and the network, or set encoder.model to a folder that holds it."
            ) from error
    raise EncoderUnavailableError(f"The encoder {model} has no {' or '.join(names)}. Name its file in encoder.file.")
