"""The one register of temporary machinery. Nothing enters it without an owner and a condition for its deletion."""

from typing import Final

from rootway.contracts.errors import InputError, NotFoundError
from rootway.contracts.legacy import Legacy
from rootway.contracts.turn import Principal
from rootway.learning.controller import MAX_REASON, Controller
from rootway.migration.plan import WORKLOADS, Plan
from rootway.migration.views import Debt
from rootway.runtime.checks import check_id

DEBTS: Final = "migration-debts"


def register(controller: Controller, section: Legacy | None, plan: Plan) -> list[Debt]:
    """rootway's own entries leave the register by themselves, as the machinery that they name goes."""
    retired, own = bool(plan.at_least("retired")), []
    if section:
        if len(plan.at_least("production")) < len(WORKLOADS):
            own.append(Debt("running both routers", "rootway", "every class is in production", False))
        if not retired:
            own.append(Debt("the fallback to the legacy router", "rootway", "the legacy router is retired", False))
        router = f"the function {section.python}" if section.python else "the service at `legacy.http`"
        own.append(Debt(router, "operator", "it is retired and archived", retired))
        own.append(Debt("the `legacy` section of the config", "operator", "the legacy router is retired", retired))
    return [*own, *_entered(controller)]


def add(controller: Controller, debt: Debt, by: Principal) -> None:
    check_id(debt.name, "a debt's name")
    check_id(debt.owner, "a debt's owner")
    if not (debt.owner.strip() and 0 < len(debt.delete_when.strip()) <= MAX_REASON):
        raise InputError(f"a debt needs an owner, and a condition for its deletion of up to {MAX_REASON:,} characters")
    version, others = controller.version(DEBTS), [each for each in _entered(controller) if each.name != debt.name]
    controller.restrict(DEBTS, [*others, debt], against=version, by=by)


def clear(controller: Controller, name: str, by: Principal) -> None:
    version, entered = controller.version(DEBTS), _entered(controller)
    if all(debt.name != name for debt in entered):
        raise NotFoundError(f"no debt that you entered is named {name!r}")
    controller.restrict(DEBTS, [debt for debt in entered if debt.name != name], against=version, by=by)


def _entered(controller: Controller) -> list[Debt]:
    return controller.value(DEBTS, list[Debt]) or []
