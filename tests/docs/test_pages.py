"""Every fenced block of every page is followed, or has a stated reason why not. No link is broken."""

import re

import pytest

from rootway.contracts.config import Config
from rootway.contracts.missions import Mission
from tests.docs.blocks import PAGES, ROOT, blocks, read
from tests.docs.reader import Reader
from tests.docs.scenes import RESULTS, SCENES, SPECIAL

USUAL = {
    "yaml": Reader.yaml,
    "cedar": Reader.cedar,
    "python": Reader.python,
    "sh": Reader.sh,
    "console": Reader.console,
}


def fits(entry, page, block):
    return entry[:2] == (page, block.language) and entry[2] in block.text


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    with Reader(monkeypatch) as reader:
        if page in SCENES:
            SCENES[page](reader, request)
        for block in blocks(page):
            follow = next((entry[3] for entry in SPECIAL if fits(entry, page, block)), USUAL.get(block.language))
            assert follow, f"{block.where}: say in SPECIAL, in tests/docs/scenes.py, how to check this block"
            try:
                if callable(follow):
                    follow(reader, block.text)
            except Exception as error:
                error.add_note(f"in the block at {block.where}")
                raise
    assert [words for words in RESULTS.get(page, ()) if words not in reader.transcript] == [], reader.transcript


def test_no_exception_outlives_its_block():
    assert [entry for entry in SPECIAL if not any(fits(entry, entry[0], block) for block in blocks(entry[0]))] == []


def anchors(path):
    headings = re.findall(r"^#+ (.*)", read(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_key_of_the_roster_and_of_a_mission_is_documented():
    page = read("docs/configuration.md")
    assert [key for key in (*Config.__struct_fields__, *Mission.__struct_fields__) if f"`{key}`" not in page] == []
