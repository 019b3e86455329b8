"""Reads the operator's own words, and what is left as the request. Importing it compiles every rule."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from rootway.contracts.directives import NO_DIRECTIVES, Directives
from rootway.routing.directives import replies
from rootway.routing.directives.clauses import Finding, fit_name, fit_nameless
from rootway.routing.directives.names import Names
from rootway.routing.directives.naming import Naming, find_namings, quoted_addressees
from rootway.routing.directives.notation import END
from rootway.routing.directives.own_words import own_words
from rootway.routing.directives.prefilter import SHORT, Prefilter, is_telling
from rootway.routing.directives.scope import skip_lead
from rootway.routing.directives.sigils import fit_sigil, is_spoken_of
from rootway.routing.directives.tokens import ASIDE, Token, tokenize, words_of
from rootway.routing.directives.verdict import in_force, verdict

_MOST_NAMINGS = 16
_UNKNOWN_ADDRESS = re.compile(r"\s{0,3}@([^\W\d][\w-]{0,100})(?=$|[,:;!?]|\.?\s)")
_LOOSE_ENDS = re.compile(r"[,;:.!?)\]：，。–—-]{0,9}(?:\s{1,9}[,;:.!?–—-]{1,9}(?!\S)){0,3}\s{0,80}")
_COURTESY = re.compile(r"(?:please|pls|thanks|thank you|thx|[\s,.!])*+", re.IGNORECASE)
_LONGEST_PLEASANTRY = 80
_PLEASANTRY = Directives(pleasantry=True)


class Grammar:
    def __init__(self, names: Names, prefilter: Prefilter) -> None:
        self._names, self._prefilter = names, prefilter

    def after_command(self, command: Directives, rest: str) -> tuple[Directives, str]:
        rest = _trimmed(rest)
        said, request = self.read_words(rest)
        return replace(
            said,
            command=command.command,
            code=command.code,
            standing=command.standing or said.standing,
            release=command.release or (said.release and not command.standing),
            correction=command.correction or said.correction,
            corrected_to=command.corrected_to or said.corrected_to,
            unclear=said.unclear if command.unclear is None else command.unclear,
            has_request=_is_qualified(rest) if command.command in ("approve", "deny") else _is_request(request),
            answer=None,
            choice=None,
            pleasantry=False,
            released=() if command.release else said.released,
            tentative=False,
        ), request

    def read_words(self, text: str) -> tuple[Directives, str]:
        findings: list[Finding] = []
        cuts: list[tuple[int, int]] = []
        extras = NO_DIRECTIVES
        for offset, own in own_words(text):
            if len(text) > SHORT and not self._prefilter.passes(own):
                continue
            tokens = tokenize(own)
            words = words_of(tokens)
            namings = find_namings(tokens, words, self._names)
            found = in_force([*_named(words, namings), *(fit_nameless(words) if is_telling(words) else ())])
            findings += found
            cuts += [(offset + tokens[f.start].start, offset + tokens[f.end - 1].end) for f in found if f.end > f.start]
            if offset == 0:
                extras = self._whole_turn(text, own, tokens, words, namings)
            if ASIDE in own and len(text) <= SHORT:
                for missions, start, end in quoted_addressees(text, own, self._names):
                    findings.append(Finding("mention", missions, 0, 0))
                    cuts.append((start, end))
        request = _without(text, cuts) if cuts else text
        if not findings:
            return extras, text
        has_request = not cuts or _is_request(request)
        if not has_request and all(finding.kind == "mention" for finding in findings):
            request, has_request = text, True
        directives = verdict(findings, has_request=has_request)
        request = text if directives.tentative else request
        if directives.assignment and not has_request and self._is_addressed_reply(text):
            directives = replace(directives, addressed_reply=True)
        unclear = directives.unclear if extras.unclear is None else extras.unclear
        return replace(directives, unclear=unclear, answer=extras.answer, choice=extras.choice), request

    def _is_addressed_reply(self, text: str) -> bool:
        tokens = tokenize(text[:SHORT])
        words = words_of(tokens)
        namings = find_namings(tokens, words, self._names)
        if len(namings) != 1 or namings[0].start > 0:
            return False
        end = namings[0].end
        rest = words[end + (words[end] in (",", ":", "-")) :]
        return replies.is_pleasantry(rest) or replies.answer(rest, text) is not None

    def _whole_turn(
        self, text: str, own: str, tokens: Sequence[Token], words: Sequence[str], namings: Sequence[Naming]
    ) -> Directives:
        """An unknown addressee, or a turn that is nothing but a reply."""
        address = _UNKNOWN_ADDRESS.match(own)
        if address and not (namings and namings[0].sigil and namings[0].start <= 1):
            after = next(at for at, token in enumerate(tokens, 1) if token.end >= address.end())
            if not is_spoken_of(words, after):
                return Directives(unclear=self._names.suggest(address[1]))
        if len(tokens) > replies.LONGEST_REPLY or own != text:
            return NO_DIRECTIVES
        if sum(word.isalpha() and word not in replies.VOCABULARY for word in words) > sum(map(_length, namings)):
            return NO_DIRECTIVES
        if not namings and replies.is_pleasantry(words):
            return _PLEASANTRY
        picked = (n.missions[0] for n in namings if len(n.missions) == 1 and replies.picks(words, n.start, n.end))
        answer, choice = replies.answer(words, text), next(picked, None) or replies.position(words)
        return Directives(answer=answer, choice=choice) if answer or choice else NO_DIRECTIVES


def _named(words: Sequence[str], namings: list[Naming]) -> Iterator[Finding]:
    if len(namings) > _MOST_NAMINGS:
        namings = namings[: _MOST_NAMINGS // 2] + namings[-_MOST_NAMINGS // 2 :]
    settled = last_end = 0
    for naming in namings:
        if naming.start < settled:
            continue
        finding = fit_name(words, naming, last_end)
        if naming.marked and (finding is None or (finding.kind == "bare" and not finding.rejecting)):
            finding = fit_sigil(words, naming)
        if finding is not None:
            settled, last_end = naming.end, finding.end
            yield finding


def _length(naming: Naming) -> int:
    return naming.end - naming.start


def _without(text: str, cuts: list[tuple[int, int]]) -> str:
    kept: list[str] = []
    at = 0
    for start, end in sorted(cuts):
        kept.append(text[at:start])
        at = max(at, end)
    kept.append(text[at:])
    pieces = (kept[0].rstrip(" \t\r\n,;-–—(["), *(_trimmed(piece) for piece in kept[1:]))
    return " ".join(filter(None, pieces))


def _trimmed(piece: str) -> str:
    return _LOOSE_ENDS.sub("", piece[:_LONGEST_PLEASANTRY], count=1) + piece[_LONGEST_PLEASANTRY:]


def _is_qualified(rest: str) -> bool:
    """After `/approve`, even a "maybe" or a "wait" counts."""
    return len(rest) > _LONGEST_PLEASANTRY or not _COURTESY.fullmatch(rest)


def _is_request(text: str) -> bool:
    if len(text) > _LONGEST_PLEASANTRY:
        return not text.isspace()
    words = words_of(tokenize(text))
    return words[skip_lead(words, 0)] != END[0]
