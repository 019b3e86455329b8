"""`rootway why`: explain a past decision."""

from pathlib import Path

import click

from rootway.cli.options import config_option, json_option, open_store, state_option
from rootway.cli.output import say, say_json
from rootway.contracts.errors import NotFoundError


@click.command("why")
@click.argument("decision", required=False)
@click.option("--thread", help="The last decision of this thread.")
@click.option("--text", "with_text", is_flag=True, help="Also show the turn and its reply, while they are kept.")
@config_option
@state_option
@json_option
def command(
    decision: str | None, thread: str | None, with_text: bool, config: Path, state: str | None, as_json: bool
) -> None:
    """Explain a decision, by default the last."""
    from rootway.runtime.account import read_account
    from rootway.store import content, ledger

    store = open_store(config, state)
    if decision is None:
        record = next(iter(ledger.newest(store.facts, ledger.Query(thread=thread), 1)), None)
    else:
        record = ledger.get(store.facts, decision.strip().lower())
    if record is None:
        missing = f"no such decision as {decision}" if decision else "no decision to explain"
        raise NotFoundError(f"there is {missing}; `rootway decisions` lists them")
    account = read_account(store.facts, record)
    kept = content.get(store.texts, record.decision.id) if with_text else {}
    texts = {kind: kept[kind].decode() for kind in content.READABLE if kind in kept}
    if as_json:
        say_json(account.to_dict() | ({"text": texts} if with_text else {}))
        return
    say(account.explain())
    for kind, text in texts.items():
        say(f"\n{kind.capitalize()}:\n{text}")
    if with_text and not texts:
        say("Its text is no longer kept.")
