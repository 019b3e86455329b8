"""Sets aside whatever the operator did not say: quotations, code, logs, mail and anything else that was pasted.

Pasted text can imitate its own ending, so each kind is set aside from its first sign to its last, and to the end of
the turn when it has no sure ending.
"""

import re

from rootway.routing.directives.tokens import ASIDE
from rootway.routing.directives.vocabulary import word_set

_WHOLE = 12_000
_MOST_LINES = 200
_EDGE = 1_500
_LONGEST_BRIDGED = 512_000
_MOST_BRIDGED_LINES = 6_000

_FENCE = re.compile(r"```|~~~|\"\"\"|'''")
_MACHINE = r"""(?:
    [ ]{0,3}(?:[>|]|[$%][ ]|\#+[ !]|//|/\*|--[ ]\w|[-*+•][ ]|\d{1,3}[.)][ ]|\[?\d{2,4}[-/:.]\d\d?[-/:.\]]|\[[ ]*\d|[{}]
        |\[?(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)\b|[A-Z][a-z]{2}[ ]+\d\d?[ ]\d\d:
        |[\w./-]{1,60}\[\d+\]:|[\w.]{1,60}(?:Error|Exception):|Traceback[ ]\(
        |[\w.]{1,60}[ ]?=[^>]|@[\w.]{1,60}(?:\(|\s{1,9}(?:def|class|async)[ ])
        |(?:def|class|import|function|const)[ ]\w{1,60}[(:;=])
    |(?:[ ]{4}|\t))"""
_MACHINE_LINE = re.compile(rf"^{_MACHINE}.*", re.VERBOSE | re.MULTILINE)
_MACHINE_LINES = re.compile(rf"(?:{_MACHINE}[^\n]*+\n|\r?\n)*+", re.VERBOSE)
_MAIL = re.compile(
    r"""^[ ]{0,3}(?:(?:from|subject|sent|cc|reply-to):[ ]|to:[ ]\S{1,80}@|[-=_*]{3}|begin[ ]|fwd?:|re:[ ].*\n
        |(?:forwarded|original)[ ]message|(?:dear|hi|hello|hey)\b[^\n,.?!]{0,30},[ \r]*\n)""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_MAIL_END = re.compile(r"^[-=_* ]{2,40}end\b[^\n]{0,60}$", re.MULTILINE | re.IGNORECASE)
_RULE = re.compile(r"^[-=_*]{3,}[ \r]*$", re.MULTILINE)
_SIGNED = re.compile(
    r"^(?:(?:best|kind|warm) )?(?:regards|wishes|sincerely|best|thanks|cheers),[ \r]*\n+\w|^sent from my ",
    re.MULTILINE | re.IGNORECASE,
)
# A turn that opens like "billing: ..." but is a table, a config file or a transcript.
_RECORD = re.compile(
    r"""\s{0,9}([\w -]{1,40})(?<!\d):(?:[ ]*[$€£]?\d[\d,.:%]{0,20}(?:[ -]?\w{1,10}\b){0,2}
            (?:[ ](?-i:[A-Z])\w{1,10}){0,3}[ \r]*(?:[\n,;]|$)
        |[ ]*[$€£]?\d[^:\n]{0,30}[.,;][ ]\w{1,20}:[ ]*[$€£]?\d
        |[ ]*\w{1,20}(?:[ ]\w{1,20})?[.,;][ ]\w{1,20}:[ ]\w{1,20}(?:[ ]\w{1,20})?(?:[.,;]|$)
        |[ ]*\w{1,20}ed[.,]|[ \r]*\n[ ]+[\w-]+[:\s]
        |(?s:.*?)\n(?:\1|me|you|customer|user|client|agent|assistant|caller):)""",
    re.VERBOSE | re.IGNORECASE,
)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_PAIRS = ("“”", "«»", "‹›", "「」", "『』", "《》", "„“", "{}", "〝〞")
_UNPAIRED = (re.compile("`"), re.compile(r"[\"＂]|&quot;"))
_INCHES = re.compile(r'(?<![\w"])\d+(?:\.\d+)?"')
_SINGLE_OPENS = re.compile(r"(?<![\w'’])['‘‚’](?!(?:\d0s|em|til|cause|bout|n|s)\b)(?=\S)")
_SINGLE_CLOSES = re.compile(r"(?<=\S)['’‘](?!\w)")
_TAG = re.compile(r"(?<!\w)<(?:[A-Za-z][\w:-]*[ >]|[!<])|\[(?:quote|code)\]|~~")
_TAG_END = re.compile(r"</[\w:-]+>|-->|>>|\[/\w+\]|(?<=\S)~~")
_COLON = re.compile(r"[:：](?![/\\)(]|(?<=\d:)\d)")
_GOES_ON_ASIDE = re.compile(rf"\s*+{ASIDE}")
_WORD = re.compile(r"[^\W\d_]+")
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_ANNOUNCES = re.compile(
    r"""\b(?:wrote|writes|said|says|reads|replied|following|below|pasted?|pasting|quote|transcript|translate|proofread
        |(?:here(?:['’]?s|[ ]is|[ ]are)|got|received|summari[sz]e|rewrite|edit|read|reply[ ]to)[ ](?:[\w'’]+[ ]){0,3}
           (?:e?-?mail|message|text|note|ticket|letter|memo|draft|comment|review|post|this)s?|this(?=[?. \r]*$))\b""",
    re.VERBOSE | re.IGNORECASE,
)
# These hold over the sentences that follow them.
_SETS_A_SCENE = re.compile(
    r"""\b(?:(?<!\bi[ ])(?:suppose|imagine)\b|pretend|hypothetically|let['’]?s[ ]say|as[ ]follows
        |role[ -]?play|i[ ]quote
        |(?:said|says|wrote|writes|told[ ]me|asked)[ ](?:this|the[ ]following)(?=\.)|(?:says|reads)(?=\.)
        |(?:here['’]?s|here[ ]is|this[ ]is)[ ]what[ ](?:\w{1,20}[ ]){1,4}(?:said|says|wrote|sent)
        |(?<=[.?!,-][ ])dear(?:[ ]\w{1,20}){1,3},)""",
    re.VERBOSE | re.IGNORECASE,
)
# A colon after nothing but these introduces more of the operator's own words.
_SIGNPOSTS = word_set("""
    a actually also and another btw change conversation chat correction for forward from future fyi going heads hey
    important in last mission mistake more my nb new no nope note now of oh ok okay on one oops other p place please ps
    question quick remember request rest route routing rule s so sorry the thing this thread time to up update urgent
    wait wrong agent attn attention until further notice two few things quickie favour favor
""")


def own_words(text: str) -> list[tuple[int, str]]:
    """The stretches of a turn to read, each with its offset. What is not the operator's own is blanked with ASIDE."""
    if len(text) <= _WHOLE and text.count("\n") <= _MOST_LINES:
        return _edges(_blank(text))
    head = text[: max(text.rfind("\n", 0, _EDGE), 0) or _EDGE]
    cut = text.find("\n", max(len(text) - _EDGE, len(head)))
    if cut > 0 and _is_bridgeable(text, head, cut):
        own = _blank(head + text[cut:])
        return [(0, own[: len(head)]), (cut, own[len(head) :])]
    # What was cut off could show the opening to be a letter's, so only a first line is trusted.
    line, newline, _ = _blank(text[:_EDGE]).partition("\n")
    return [(0, line if newline else _whole_sentences(line))]


def _is_bridgeable(text: str, head: str, cut: int) -> bool:
    """Whether the middle of a long turn is only code or log lines, so that its end can be read in the start's light."""
    if len(text) > _LONGEST_BRIDGED or text[len(head)] != "\n":
        return False
    if head.count("```") == 1:
        return text.find("```", len(head), cut) < 0
    if text.count("\n") > _MOST_BRIDGED_LINES or _FENCE.search(head):
        return False
    return _MACHINE_LINES.fullmatch(text, head.rfind("\n") + 1, cut + 1) is not None


def _edges(own: str) -> list[tuple[int, str]]:
    """All of a short turn, or the first and last sentences of a longer one."""
    if len(own) - own.count(ASIDE) <= _EDGE:
        return [(0, own)]
    head = _whole_sentences(own[: _EDGE // 2])
    last = _SENTENCE_END.search(own, len(own) - _EDGE // 2)
    while last and last[0] == "\n" and own[last.start() - 1] not in f"\n{ASIDE}":
        last = _SENTENCE_END.search(own, last.end())
    return [(0, head), (last.end(), own[last.end() :])] if last else [(0, head)]


def _whole_sentences(text: str) -> str:
    """Drops a sentence that was cut short. An opening `@name` or `name:` still shows."""
    end = max(text.rfind(mark) for mark in (". ", "? ", "! ", "\n", ASIDE))
    return text[: end + 1] if end >= 0 else " ".join(text.split(" ")[:8]) + " etc"


def _blank(text: str) -> str:
    if _RECORD.match(text):
        return _aside(text, 0)
    if "\n" in text and _SIGNED.search(text):
        text = _letter(text)
    text = _fences(text)
    text = _quotations(_lines(_mail(text) if "\n" in text else text))
    scene = _SETS_A_SCENE.search(text)
    return _introduced(_aside(text, scene.end()) if scene else text)


def _aside(text: str, start: int, end: int | None = None) -> str:
    end = len(text) if end is None else end
    return f"{text[:start]}{ASIDE * (end - start)}{text[end:]}"


def _letter(text: str) -> str:
    """A signed letter, whose start is not marked: all but a first line that is not its greeting."""
    return _aside(text, 0 if _MAIL.match(text) else text.index("\n"), _mail_end(text, 0))


def _fences(text: str) -> str:
    fences = list(_FENCE.finditer(text))
    if not fences:
        return text
    closed = len(fences) % 2 == 0 and fences[0][0] == fences[-1][0]
    return _aside(text, fences[0].start(), fences[-1].end() if closed else None)


def _mail(text: str) -> str:
    opened = _MAIL.search(text)
    if opened is None or (opened.start() == 0 and opened[0].rstrip().endswith(",")):
        return text
    return _aside(text, opened.start(), _mail_end(text, opened.start()))


def _mail_end(text: str, start: int) -> int | None:
    ends = list(_MAIL_END.finditer(text, start))
    rules = list(_RULE.finditer(text, start))
    if ends and not _MAIL.search(text, ends[-1].end()):
        return ends[-1].end()
    return rules[1].end() if len(rules) == 2 and rules[0].start() == start else None


def _lines(text: str) -> str:
    """From the first quoted, listed or machine-written line to the end of the last one's paragraph."""
    lines = list(_MACHINE_LINE.finditer(text))
    if not lines:
        return text
    last = lines[-1]
    if last[0].startswith(">") and last[0].rstrip()[-1] in ".?!" and "\n" not in text[last.end() :].strip():
        return _aside(text, lines[0].start(), last.end())
    blank = _BLANK_LINE.search(text, last.end())
    return _aside(text, lines[0].start(), blank.start() if blank else None)


def _quotations(text: str) -> str:
    spans: list[tuple[int, int | None]] = []
    for mark in _UNPAIRED:
        marks = list(mark.finditer(text))
        if marks and len(marks) % 2 == 0:
            spans.append((marks[0].start(), marks[-1].end()))
        elif marks and not (len(marks) == 1 and _INCHES.search(text)):
            # A stray mark that hugs the word before it closes something whose opening was lost.
            start = marks[0].start()
            spans.append((0 if text[start - 1 : start].strip(" \n:(") else start, None))
    if not text.isascii() or "{" in text:
        spans += [_pair(text, *pair) for pair in _PAIRS if pair[0] in text or pair[1] in text]
    for opens, closes in ((_SINGLE_OPENS, _SINGLE_CLOSES), (_TAG, _TAG_END)):
        if opened := opens.search(text):
            spans.append(
                (opened.start(), max((end.end() for end in closes.finditer(text, opened.end())), default=None))
            )
    for start, end in spans:
        text = _aside(text, start, end)
    return text


def _pair(text: str, opener: str, closer: str) -> tuple[int, int | None]:
    start = min(at for at in (text.find(opener), text.find(closer)) if at >= 0)
    if opener == "„" and opener not in text:
        return start, start
    last = text.rfind(closer)
    return start, last + 1 if text.count(opener) == text.count(closer) and last > text.rfind(opener) else None


def _introduced(text: str) -> str:
    """What a colon, or a line such as "here is the email", introduces."""
    line_end = -1
    for line in text.split("\n")[:-1]:
        line_end += len(line) + 1
        if ":" not in line and _ANNOUNCES.search(line) and not _GOES_ON_ASIDE.match(text, line_end):
            text = _aside(text, line_end)
            break
    start = 0
    while colon := _COLON.search(text, start):
        lead = _SENTENCE_END.split(text[start : colon.start()])[-1]
        said = _WORD.findall(lead.lower())
        start = colon.end()
        line_end = (text + "\n").index("\n", start)
        signposted = said and _SIGNPOSTS.issuperset(said) and said[-1] not in ("note", "this", "chat", "agent")
        if signposted or _GOES_ON_ASIDE.match(text, start):
            continue
        if len(said) <= 2 or _ANNOUNCES.search(lead) or not text[start:line_end].strip():
            return _aside(text, start)
        text = _aside(text, start, line_end)
    return text
