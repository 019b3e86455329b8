"""From experience to a set of artifacts that is yet to be judged."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.config import Config
from rootway.contracts.errors import NotFoundError
from rootway.contracts.learning import ArtifactClass
from rootway.contracts.record import Record
from rootway.contracts.terms import GENERAL
from rootway.learning import tuning
from rootway.learning.active import read_sources
from rootway.learning.artifacts import FIELD_OF, Learned, Rule
from rootway.learning.experience import Experience, Label, chance_of, gather_experience, owner_of, stands_alone
from rootway.learning.lessons import Teacher, let_stand, with_earlier
from rootway.learning.rules import is_contradicted, phrase_of, propose_rules
from rootway.learning.wording import Wording
from rootway.memory.history import History
from rootway.routing.classifier.background import OTHER_SUBJECTS, SMALL_TALK
from rootway.runtime.core import Runtime
from rootway.runtime.live import LiveState

SETTLED = 0.7
"""The chance from which a turn that nobody corrected is taken to have gone right."""


class Draft(Struct, frozen=True, kw_only=True):
    active: Learned
    learned: Learned
    experience: Experience
    labels: list[Label]
    """Those that can teach."""
    new: list[Label]
    """Those of them that the active set does not have."""
    silent: list[Record]
    requests: dict[str, str]
    proposed_rules: list[Rule]


def draft(runtime: Runtime, live: LiveState, active: Learned) -> Draft:
    config, notices = live.config, runtime.notices
    experience = gather_experience(runtime)
    requests = read_sources(active, Wording(runtime.store.texts, config), notices.is_quarantined) | experience.requests
    teacher = Teacher(experience)
    strong = teacher.strong_lessons(active)
    taught = {lesson.decision for lesson in strong}
    labels = [label for label in experience.labels if label.id in taught]
    had = {(lesson.decision, lesson.mission) for lesson in active.lessons if lesson.strength == "strong"}
    new = [label for label in labels if (label.id, label.mission) not in had]
    silent = let_stand(experience, new)
    disputed = {correction.fingerprint for correction in notices.corrections()}
    standing = {
        lesson.decision
        for lesson in active.lessons
        if lesson.strength == "weak"
        and lesson.decision in requests
        and (lesson.mission == GENERAL or lesson.mission in config.missions)
        and (record := runtime.records.find(lesson.decision))
        and record.fingerprint not in disputed
    }
    weak = with_earlier(teacher.weak_lessons(silent, len(new)), active, standing)
    labelled = [*((requests[one.decision], one.mission) for one in strong if not one.follows), *roster_examples(config)]
    rules = tuple(
        r for r in active.rules if r.mission in config.missions and not is_contradicted(r, requests, labelled)
    )
    history, names = History(c for c in notices.corrections() if c.strength == "strong"), list(config.missions)
    state = live.effective.id
    learned = Learned(
        lessons=(*strong, *weak),
        rules=rules,
        thresholds={} if live.parts.policy else tuning.tune_thresholds(experience, active, state),
        no_match_share=tuning.tune_no_match_share(experience.recent, active, state) if live.judges_traffic else None,
        confusions=tuning.confusion_pairs(history, names),
        priors=tuning.priors(history, names),
    )
    settled = [
        (requests[record.decision.id], owner)
        for record in experience.unlabelled
        if record.decision.id in requests and chance_of(record) >= SETTLED and (owner := owner_of(record))
    ]
    wrong = {label.id: owner_of(label.record) for label in labels if label.was_wrong}
    # Turns that still go where the corrected ones went are the very ones that a rule is for.
    against = [(text, owner) for text, owner in settled if owner not in wrong.values()]
    proposed = propose_rules(
        [lesson for lesson in strong if lesson.decision in wrong and not lesson.follows],
        requests,
        [*labelled, *against],
        [*SMALL_TALK, *OTHER_SUBJECTS],
    )
    promoted = {phrase_of(rule, requests) for rule in rules}
    return Draft(
        active=active,
        learned=learned,
        experience=experience,
        labels=labels,
        new=new,
        silent=silent,
        requests=requests,
        proposed_rules=[rule for rule in proposed if phrase_of(rule, requests) not in promoted],
    )


def only(whole: Draft, classes: Collection[ArtifactClass]) -> Draft:
    """The draft with every other class left as it is in the active set."""
    fields = {FIELD_OF[name]: getattr(whole.learned, FIELD_OF[name]) for name in classes}
    part = replace(whole, learned=replace(whole.active, **fields))
    return part if "classifier" in classes else replace(part, new=[], silent=[])


def switches(whole: Draft) -> list[Label]:
    """The new labels which say that a turn changed its thread's subject. Its words may still lean on that thread."""
    follow_ups = {lesson.decision for lesson in whole.learned.lessons if lesson.follows}
    return [label for label in whole.new if not stands_alone(label.record) and label.id not in follow_ups]


def without(whole: Draft, left_out: Collection[Label]) -> Draft:
    ids = {label.id for label in left_out}
    lessons = tuple(lesson for lesson in whole.learned.lessons if lesson.decision not in ids)
    labels, new = ([label for label in some if label.id not in ids] for some in (whole.labels, whole.new))
    return replace(whole, learned=replace(whole.learned, lessons=lessons), labels=labels, new=new)


def with_rule(whole: Draft, id: str) -> Draft:
    """Promotion is an act of its own: the candidate adds one rule, and changes nothing else."""
    chosen = tuple(rule for rule in whole.proposed_rules if rule.id == id)
    if not chosen:
        raise NotFoundError(f"no proposed rule has the id {id!r}; `rootway inbox` lists them")
    return replace(only(whole, ()), learned=replace(whole.active, rules=whole.active.rules + chosen))


def roster_examples(config: Config) -> list[tuple[str, str]]:
    """Each text of the roster with its mission. A mission with no example is known by its description."""
    owned = [
        (text, name) for name, mission in config.missions.items() for text in mission.examples or [mission.description]
    ]
    return [*owned, *((text, GENERAL) for text in config.out_of_scope)]
