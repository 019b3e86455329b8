"""Reading and checking the files that a user writes."""

from rootway.config.loader import LoadedConfig, load_config

__all__ = ["LoadedConfig", "load_config"]
