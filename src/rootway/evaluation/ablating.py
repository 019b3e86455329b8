"""Making each component show what it adds."""

from collections.abc import Callable, Iterator, Sequence

from rootway.contracts.errors import InputError
from rootway.evaluation.comparison import Ablation, ablation
from rootway.evaluation.corpus import Corpus
from rootway.evaluation.rosters import Component, Setup, roster_subject
from rootway.evaluation.subject import Subject
from rootway.evaluation.trial import Trial, run_trial

Run = Callable[[Subject, Sequence[Corpus]], Trial]


def ablate(setup: Setup, full: Trial, run: Run = run_trial) -> Iterator[Ablation]:
    """Runs the open cases without each component, and with it as the only one. `full` is the trial of `setup`."""
    corpora = [corpus for corpus in full.corpora if not corpus.sealed]
    if not corpora:
        raise InputError("ablation needs cases that are not sealed, because each run would expose the holdout")

    def trial(name: str, *left_out: Component) -> Trial:
        result = run(roster_subject(name, setup.without(*left_out)), corpora)
        if error := next((case.error for case in result.of() if case.error), None):
            raise InputError(f"the run {name} cannot be measured, since a case raised an error: {error}")
        return result

    bare = trial("with no component", *setup.components)
    for component in setup.components:
        alone = trial(f"with only {component}", *(other for other in setup.components if other != component))
        if found := ablation(component, full, trial(f"without {component}", component), (alone, bare)):
            yield found
