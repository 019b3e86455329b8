"""Every error that rootway raises on purpose. Each message names the cause and, where known, the fix."""


class RootwayError(Exception):
    """The command line shows these as a message, without a traceback."""


class ConfigError(RootwayError, ValueError):
    """A file that the user wrote cannot be used."""

    def __init__(self, *args: object, at: tuple[str | int, ...] = ()) -> None:
        """`at` is the path of the setting at fault, by which the loader finds its line."""
        super().__init__(*args)
        self.at = at


class InputError(RootwayError, ValueError):
    """An argument has the wrong type or is past a limit."""


class KeyReusedError(InputError):
    """An idempotency key came again with another request."""


class NotFoundError(RootwayError, LookupError):
    """Nothing has this id or name, or the caller may not know that it does."""


class NotPermittedError(RootwayError):
    """The caller's role does not allow this."""


class EncoderUnavailableError(RootwayError):
    """A model file could be neither found nor downloaded."""


class StoreError(RootwayError):
    """The store is damaged, from a newer version, or refused a statement."""


class StoreUnavailableError(StoreError):
    """The store is locked, full or out of reach. Trying again later may work."""
