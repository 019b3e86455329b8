"""`rootway migrate`: take over from the router that the config's `legacy` section names."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from rootway.cli import migration_reports as reports
from rootway.cli.options import PATH, config_option, json_option, open_router, state_option, workers_option
from rootway.cli.output import say, say_json
from rootway.cli.packets import html_option, write_page
from rootway.cli.times import MOMENT
from rootway.contracts.legacy import Stage, Workload
from rootway.migration.plan import Condition, Fate, Verdict

if TYPE_CHECKING:
    from rootway.router import Router

cases_option = click.option("--cases", type=PATH, multiple=True, required=True, help="Labelled cases. Can be repeated.")
workload_option = click.option(
    "--workload", "workloads", type=click.Choice(get_args(Workload)), multiple=True, help="Can be repeated."
)
reason_option = click.option("--reason", default="", help="For the receipt.")


@click.group("migrate")
def command() -> None:
    """Take over from the router that you have, step by step."""


def step(
    name: str, show: Callable[[Any], None], passes: Callable[[Any], bool] = lambda _: True
) -> Callable[[Callable[..., Any]], click.Command]:
    """A command that is given the router, and whose result is shown, or printed as JSON."""

    def register(act: Callable[..., Any]) -> click.Command:
        @functools.wraps(act)
        def run(config: Path, state: str | None, as_json: bool, **arguments: Any) -> None:
            (say_json if as_json else show)(result := act(open_router(config, state), **arguments))
            if not passes(result):
                raise click.exceptions.Exit(1)

        return command.command(name)(config_option(state_option(json_option(run))))

    return register


@step("status", reports.status)
def status(router: "Router") -> object:
    """Who decides which turns, and the evidence so far."""
    return router.migration.status()


@step("inventory", reports.inventory)
@click.option("--scan", "paths", type=PATH, multiple=True, help="Its source: a file or a folder. Can be repeated.")
@click.option("--add", metavar="NAME", help="Enter something that is not in the code.")
def inventory(router: "Router", paths: tuple[Path, ...], add: str | None) -> object:
    """What the legacy router is made of, and what is to become of each piece."""
    if paths:
        router.migration.inventory.scan(*paths)
    if add is not None:
        router.migration.inventory.add(add)
    return router.migration.inventory.items()


@step("decide", reports.items)
@click.argument("fate", type=click.Choice(get_args(Fate)), metavar="FATE")
@click.argument("items", nargs=-1, required=True)
@click.option("--note", help="What you found.")
@click.option("--off-path", is_flag=True, help="No turn depends on them, so they hold back no promotion.")
def decide(router: "Router", fate: Fate, items: tuple[str, ...], note: str | None, off_path: bool) -> object:
    """Say what is to become of ITEMS of the inventory, which may hold * and ?.

    FATE is keep, extract, adapt, replace, retire or investigate.
    """
    return router.migration.inventory.decide(fate, *items, note=note, critical=not off_path)


@step("complexity", reports.complexity, lambda found: found.reduced)
@click.option("--also", type=PATH, multiple=True, help="Code written or moved to replace it. Can be repeated.")
def complexity(router: "Router", also: tuple[Path, ...]) -> object:
    """The inventory's code at its first scan and now. The exit status is 1 until the system has become simpler."""
    return router.migration.complexity(*also)


@step("characterize", reports.character)
@cases_option
def characterize(router: "Router", cases: tuple[Path, ...]) -> object:
    """Measure the legacy router."""
    return router.migration.characterize(*cases)


@step("disagreements", reports.disagreements)
@click.option("--all", "everything", is_flag=True, help="Also those that have a verdict, or need none.")
@click.option("--limit", type=click.IntRange(min=1), default=200, show_default=True)
def disagreements(router: "Router", everything: bool, limit: int) -> object:
    """List the disagreements that await a verdict, oldest first, with their text while it is kept."""
    from msgspec.structs import asdict

    listed = [each for each in router.migration.disagreements() if everything or each.awaits][:limit]
    texts = (router.runtime.texts.of(each.decision).get("turn") for each in listed)
    return [asdict(each) | {"text": text and text.decode()} for each, text in zip(listed, texts, strict=True)]


@step("classify", reports.verdict)
@click.argument("decision")
@click.argument("verdict", type=click.Choice(get_args(Verdict)), required=False, metavar="[VERDICT]")
@click.option("--mission", help="Where the turn belonged, or `general` for nowhere. The verdict follows from it.")
def classify(router: "Router", decision: str, verdict: Verdict | None, mission: str | None) -> object:
    """Give a verdict on a disagreement.

    VERDICT is improvement, legacy_correct, both_acceptable, both_wrong, unscoreable or product_decision.
    """
    return router.migration.classify(decision, verdict, mission=mission)


@step("label", reports.verdicts)
@cases_option
def label(router: "Router", cases: tuple[Path, ...]) -> object:
    """Classify many disagreements at once, from a file that says where their turns belonged."""
    return router.migration.classify_from(*cases)


@step("replay", reports.replayed)
@click.option("--since", type=MOMENT, help="An age such as 2h, or an ISO date and time.")
@workers_option
def replay(router: "Router", since: float | None, workers: int | None) -> object:
    """Compare the routers again on past turns, after the roster has changed."""
    return router.migration.replay(since, workers=workers)


@command.command()
@click.argument("stage", type=click.Choice(["shadow", "limited", "production", "retired"]))
@workload_option
@cases_option
@click.option("--holdout", type=PATH, help="Sealed cases. Production and retirement need them.")
@click.option("--reason", default="", help="Your approval. Without it, production and retirement wait for `accept`.")
@click.option("--propose", is_flag=True, help="Gather the evidence, and leave the decision to `accept`.")
@html_option
@config_option
@state_option
@json_option
def promote(
    stage: Stage,
    workloads: tuple[Workload, ...],
    cases: tuple[Path, ...],
    holdout: Path | None,
    reason: str,
    propose: bool,
    html: Path | None,
    config: Path,
    state: str | None,
    as_json: bool,
) -> None:
    """Go forward if the gates pass. The exit status is 1 if they do not."""
    from rootway.evaluation.report import render_text

    migration = open_router(config, state).migration
    promotion = migration.propose(stage, workloads, cases=cases, holdout=holdout, reason=reason)
    packet = migration.packet(promotion.id)
    if html:
        write_page(html, packet)
    waits = propose or (stage in ("production", "retired") and not reason.strip())
    receipt = None if promotion.blocking or waits else migration.accept(promotion.id, reason=reason)
    if as_json:
        say_json({"promotion": promotion, "receipt": receipt, "packet": packet})
    else:
        say(render_text(packet) + "\n")
        reports.outcome(promotion, receipt)
    if promotion.blocking:
        raise click.exceptions.Exit(1)


@step("accept", reports.receipt)
@click.argument("promotion")
@reason_option
def accept(router: "Router", promotion: str, reason: str) -> object:
    """Carry out a promotion that awaits a decision."""
    return router.migration.accept(promotion, reason=reason)


@step("set", reports.receipt)
@click.argument("stage", type=click.Choice(get_args(Stage)[:-1]), metavar="STAGE")
@workload_option
@reason_option
def set_(router: "Router", stage: Stage, workloads: tuple[Workload, ...], reason: str) -> object:
    """Demote, or go to a STAGE that needs no evidence: disabled, installed, test_only, replay_only or advisory."""
    return router.migration.set(stage, workloads, reason=reason)


@step("rollback", reports.receipt)
@reason_option
@click.option("--force", is_flag=True, help="Even if the legacy router does not answer.")
@click.option("--with-config", is_flag=True, help="Also put the roster's files back. Today's are kept beside them.")
@click.option("--with-code", is_flag=True, help="Also put the inventory's files back, from git, in the same way.")
def rollback(router: "Router", reason: str, force: bool, with_config: bool, with_code: bool) -> object:
    """Undo the last step forward, and what has been learned since, on every router of the state."""
    return router.migration.rollback(reason=reason, force=force, with_config=with_config, with_code=with_code)


@step("stop", reports.stop)
@click.argument("condition", type=click.Choice(get_args(Condition)))
@click.option("--detail", required=True, help="What was seen.")
def stop(router: "Router", condition: Condition, detail: str) -> object:
    """Halt the migration, and hand the turns back to the legacy router."""
    return router.migration.stop(condition, detail)


@step("resume", reports.receipt)
@click.option("--root-cause", required=True, help="Why it happened, and what has been done about it.")
def resume(router: "Router", root_cause: str) -> object:
    """Go on after a stop."""
    return router.migration.resume(root_cause)


@step("receipts", reports.receipts)
def receipts(router: "Router") -> object:
    """Every move, stop and resumption."""
    return router.migration.receipts()


@step("debts", reports.debts)
@click.option("--add", metavar="NAME", help="Enter machinery of your own.")
@click.option("--owner", default="", help="With --add.")
@click.option("--delete-when", default="", help="With --add.")
@click.option("--clear", metavar="NAME", help="Strike off what you have deleted.")
def debts(router: "Router", add: str | None, owner: str, delete_when: str, clear: str | None) -> object:
    """The register of temporary machinery."""
    if add is not None:
        router.migration.add_debt(add, owner, delete_when)
    if clear is not None:
        router.migration.clear_debt(clear)
    return router.migration.debts()


@step("archive", lambda files: say(f"Wrote {', '.join(files)}."))
@click.argument("folder", type=PATH)
@cases_option
def archive(router: "Router", folder: Path, cases: tuple[Path, ...]) -> object:
    """Keep the legacy router's answers, its code, the receipts and the classified turns in a new FOLDER."""
    return list(map(str, router.migration.archive(folder, *cases)))
