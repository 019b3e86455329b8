"""Writing a roster where there is none."""

from pathlib import Path

from rootway.contracts.errors import ConfigError


def write_new_roster(config: Path, roster: bytes) -> None:
    try:
        config.parent.mkdir(parents=True, exist_ok=True)
        with config.open("xb") as file:
            file.write(roster)
    except OSError as error:
        cause = "already exists, and was left as it is" if config.exists() else f"cannot be written ({error.strerror})"
        raise ConfigError(f"{config}: {cause}; name another file with --config") from None
