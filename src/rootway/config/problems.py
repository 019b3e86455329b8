"""What is wrong with a user's file, told as `file:line: cause; likely fix`."""

import difflib
from collections.abc import Iterable, Sequence

from msgspec import Struct

from rootway.contracts.errors import ConfigError

MAX_PROBLEMS = 100
_QUOTED_CHARACTERS = 60


class Problem(Struct, frozen=True):
    """`line` counts from 1, and is 0 for the file as a whole."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.line else f"{self.file}: {self.message}"


class FileProblemsError(ConfigError):
    """Every problem that was found, in the order of the file."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems)
        self.problems = tuple(sorted(set(problems), key=lambda problem: (problem.line, problem.message)))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Problems:
    """Collects the problems of one file, and gives up on a file that has too many to be worth listing."""

    def __init__(self, file: object) -> None:
        self.file = str(file)
        self.found: list[Problem] = []

    def add(self, line: int, message: str) -> None:
        if len(self.found) == MAX_PROBLEMS:
            raise self.fatal(line, f"stopped looking after {MAX_PROBLEMS} problems; mend these first")
        self.found.append(Problem(self.file, line, message))

    def fatal(self, line: int, message: str) -> FileProblemsError:
        """The error for a problem past which nothing can be read."""
        return FileProblemsError([*self.found, Problem(self.file, line, message)])

    def raise_any(self) -> None:
        if self.found:
            raise FileProblemsError(self.found)


def quoted(text: str) -> str:
    return repr(text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "…")


def suggest(word: str, known: Iterable[str]) -> str:
    """The nearest of the known words, or else the first few of them."""
    by_folded = {choice.casefold(): choice for choice in known}
    if nearest := difflib.get_close_matches(word[:_QUOTED_CHARACTERS].casefold(), by_folded, n=1, cutoff=0.7):
        return f"did you mean {quoted(by_folded[nearest[0]])}?"
    choices = list(by_folded.values())
    return "use one of " + ", ".join(choices[:16]) + (", …" if len(choices) > 16 else "")
