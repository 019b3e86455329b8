"""What `rootway migrate` prints."""

from collections import Counter
from typing import TYPE_CHECKING, Any, Final

from rootway.cli.options import follow_up
from rootway.cli.output import say, say_table
from rootway.migration.plan import Stop, owner_at

if TYPE_CHECKING:
    from rootway.migration.character import Character
    from rootway.migration.inventory import Complexity, Item
    from rootway.migration.replaying import Replayed
    from rootway.migration.views import Debt, Disagreement, Promotion, Receipt, Status

_TEXT_SHOWN: Final = 80
_CASES_SHOWN: Final = 5


def status(found: "Status") -> None:
    if not found.configured:
        say("The config has no `legacy` section, so rootway decides every turn.")
        return
    head = ("workload", "stage", "decided by", "compared", "disagreed", "rootway right", "legacy right", "awaiting")
    rows = (
        (
            *(tally.workload, tally.stage, tally.owner, tally.compared, tally.disagreements),
            *(tally.verdicts.get("improvement", 0), tally.verdicts.get("legacy_correct", 0), tally.awaiting),
        )
        for tally in found.workloads
    )
    say_table(head, rows)
    say(f"\nVersion {found.version}. Entries in the debt register: {len(found.debts)}.")
    if found.lapsed > sum(tally.compared for tally in found.workloads):
        say(
            f"Comparisons that lapsed with an earlier config, release or set of artifacts: {found.lapsed:,}."
            f" `{follow_up('migrate replay')}` renews those whose text is kept."
        )
    for promotion in found.awaiting_decision:
        say(f"Promotion {promotion} awaits `rootway migrate accept`.")
    if found.stop:
        stop(found.stop)


def stop(held: Stop) -> None:
    say(f"STOPPED by {held.condition}: {held.detail}. `rootway migrate resume --root-cause TEXT` goes on.")


def items(listed: list["Item"]) -> None:
    rows = (
        (
            *(item.name, item.fate if item.critical else f"{item.fate} (off the path)"),
            *(item.size and item.size.lines, item.size and item.size.branches, item.note),
        )
        for item in listed
    )
    say_table(("item", "fate", "lines", "branches", "note"), rows)


def inventory(listed: list["Item"]) -> None:
    if not listed:
        say("The inventory is empty. `rootway migrate inventory --scan PATH` reads the legacy router's source.")
        return
    items(listed)
    if unknown := sum(item.holds_back for item in listed):
        say(f"\nItems to decide before rootway gets authority: {unknown}. Use `rootway migrate decide FATE ITEM...`.")


def complexity(found: "Complexity") -> None:
    pairs = ((name, getattr(found.before, name), getattr(found.now, name)) for name in found.now.__struct_fields__)
    rows = ((name, before, now, f"{now / before - 1:+.0%}" if before else None) for name, before, now in pairs)
    say_table(("routing code", "before", "now", "change"), rows)
    say(f"\nThe roster has {found.roster_lines:,} lines.")
    if found.lingering:
        say(f"Still to delete: {_pointers(tuple(found.lingering))}.")
    if found.debts:
        say(f"Still in the debt register: {'; '.join(found.debts)}.")
    say("The system has become simpler." if found.reduced else "The system has not become simpler yet.")


def character(found: "Character") -> None:
    card, speed = found.scorecard, found.scorecard.latency_ms
    rows = {
        "accuracy": f"{card.final} of {card.cases:,}",
        "latency": speed and f"median {speed.p50:.2f} ms, 95th percentile {speed.p95:.2f} ms",
        "chose": ", ".join(f"{mission} {count}" for mission, count in found.chosen.items()),
        "never chose": ", ".join(found.never_chosen),
        "names to map": ", ".join(found.unknown_names),
        "errors": "; ".join(f"{error} ({count})" for error, count in found.errors.items()),
        "known failures": _pointers(found.known_failures),
        "corrected in service": found.corrected and f"{found.corrected} of {found.corrected.of:,}",
        "unstable": _pointers(found.unstable),
        "changed by the wrapper": _pointers(found.altered),
        "unknown": ", ".join(found.unknown),
    }
    say_table(("legacy router", ""), ((name, value or "none") for name, value in rows.items()))


def disagreements(listed: list[dict[str, Any]]) -> None:
    if not listed:
        say("No disagreement awaits a verdict.")
        return
    rows = (
        (
            *(each["decision"], each["workload"], each["legacy"].target, each["rootway"].target),
            *(each["threatens"], each["verdict"], each["text"] and each["text"][:_TEXT_SHOWN]),
        )
        for each in listed
    )
    say_table(("decision", "workload", "legacy", "rootway", "threatens", "verdict", "text"), rows)


def verdict(found: "Disagreement") -> None:
    say(f"Decision {found.decision}: {found.verdict}.")


def verdicts(found: list["Disagreement"]) -> None:
    counts = ", ".join(f"{count} {name}" for name, count in Counter(each.verdict for each in found).most_common())
    say(f"Disagreements classified: {len(found)}" + (f" ({counts})." if found else "."))


def replayed(result: "Replayed") -> None:
    say(f"Turns compared: {result.compared:,}; different: {result.different:,}; text gone: {result.skipped:,}.")


def outcome(promotion: "Promotion", moved: "Receipt | None") -> None:
    if moved:
        receipt(moved)
    elif promotion.blocking:
        say(f"Nothing has moved: {', '.join(promotion.blocking)} did not pass.")
    else:
        say(f"The gates pass. To go ahead: {follow_up('migrate accept', promotion.id, '--reason', 'TEXT')}")


def receipt(moved: "Receipt") -> None:
    from rootway.contracts.rendering import timestamp

    what = f"{moved.action} ({moved.condition})" if moved.condition else f"{moved.action} to version {moved.version}"
    say(f"{timestamp(moved.at)} {what}, by {moved.by}" + (f": {moved.reason}" if moved.reason else ""))
    for before, after in dict.fromkeys((move.before, move.after) for move in moved.moves):
        workloads = ", ".join(move.workload for move in moved.moves if (move.before, move.after) == (before, after))
        say(f"  {workloads}: {before} -> {after}, decided by {owner_at(after)}")
    if moved.action == "promote" and moved.checkpoint:
        say(f"  packet {moved.packet}, state {moved.checkpoint.state}, rollback point {moved.rollback_point}")
    if moved.restored:
        say(f"  also restored: {', '.join(moved.restored)}")
    for issue in moved.known_issues:
        say(f"  known issue: {issue}")


def receipts(listed: list["Receipt"]) -> None:
    for each in listed:
        receipt(each)
    if not listed:
        say("Nothing has moved yet.")


def debts(listed: list["Debt"]) -> None:
    if not listed:
        say("The debt register is empty.")
        return
    rows = (
        (debt.name, debt.owner, debt.delete_when, {True: "yes", False: "no", None: None}[debt.due]) for debt in listed
    )
    say_table(("debt", "owner", "delete when", "due"), rows)


def _pointers(refs: tuple[str, ...]) -> str:
    return f"{len(refs)}, such as {', '.join(refs[:_CASES_SHOWN])}" if refs else ""
