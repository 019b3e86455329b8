"""The pages, and their fenced blocks."""

from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted(path.relative_to(ROOT).as_posix() for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")))


@dataclass(frozen=True)
class Block:
    where: str
    language: str
    text: str


def read(page: str) -> str:
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page: str) -> list[Block]:
    fences = (token for token in MarkdownIt().parse(read(page)) if token.type == "fence")
    return [Block(f"{page}:{fence.map[0] + 1}", fence.info, fence.content) for fence in fences]


def texts(page: str, language: str) -> list[str]:
    return [block.text for block in blocks(page) if block.language == language]
