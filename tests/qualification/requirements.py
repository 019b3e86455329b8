"""What must hold for a release, each with the tests that try to break it. A path stands for all of its tests."""

_ENGINE = "tests/spine/test_invariants.py::test_"

REQUIREMENTS = {
    "Every decision has one owner": [
        f"{_ENGINE}the_core_does_no_io_and_reads_no_clock",
        f"{_ENGINE}only_adapters_name_a_vendor",
        "tests/qualification/test_structure.py::test_imports_keep_to_the_layers_and_shadow_cannot_reach_delivery",
    ],
    "Only governance writes authority": [
        f"{_ENGINE}only_governance_builds_a_permit",
        f"{_ENGINE}no_contract_can_carry_a_permit",
    ],
    "Governance and commit are one step, with one disposition": [
        f"{_ENGINE}no_short_circuit_skips_governance_and_it_is_asked_once_after_all_thought",
        "tests/spine/test_governance.py::test_authority_is_read_again_at_commit",
        "tests/spine/test_governance.py::test_policy_is_checked_again_when_an_approval_is_spent",
    ],
    "A directed target is never replaced": [f"{_ENGINE}a_directed_target_is_never_replaced_and_only_it_is_certain"],
    "Memory, reasoning, learning and providers cannot widen authority": [
        f"{_ENGINE}only_an_open_mission_under_known_authority_gets_a_permit",
        "tests/delivery/test_field_delivery.py::test_a_fallback_that_the_policy_forbids_is_never_in_the_chain",
        "tests/learning/test_autonomy.py::test_a_consequential_class_cannot_be_made_automatic",
    ],
    "Doubt or an outage in governance never permits": [
        "tests/spine/test_rulings.py::test_any_error_is_no_authority",
        "tests/spine/test_commit.py::test_without_authority_nothing_is_committed_or_kept",
        "tests/cluster/test_outages.py",
    ],
    "A short circuit skips only thought": [
        f"{_ENGINE}no_short_circuit_skips_governance_and_it_is_asked_once_after_all_thought"
    ],
    "Escalation is monotonic and bounded": [f"{_ENGINE}escalation_is_monotonic_and_no_rung_is_asked_twice"],
    "Models rank only within a fixed set": [
        f"{_ENGINE}evidence_is_kept_verbatim_and_reasoning_stays_within_its_candidates"
    ],
    "No silent downgrade, and fall-through is finite and typed": [
        "tests/providers/test_chain.py::test_the_walk_agrees_with_the_reference",
        "tests/delivery/test_field_delivery.py",
    ],
    "Legacy fallback is one-way, and only before dispatch": [
        "tests/migration/test_authority.py::test_no_fallback_follows_a_dispatch",
        "tests/migration/test_wrapping.py::test_its_failure_is_a_router_failure_and_never_goes_back_to_rootway",
    ],
    "Evidence and history only grow, and learning can be undone": [
        f"{_ENGINE}evidence_is_kept_verbatim_and_reasoning_stays_within_its_candidates",
        "tests/spine/test_record.py::test_a_correction_moves_the_thread_and_fixes_that_turn_at_once",
        "tests/learning/test_lifecycle.py::test_rollbacks_walk_down_to_the_factory_baseline",
    ],
    "Each turn runs under one recorded state": [
        f"{_ENGINE}a_state_is_addressed_by_its_content",
        "tests/learning/test_lifecycle.py::test_another_router_follows_and_no_turn_sees_a_mixture",
    ],
    "A sealed record replays exactly": [
        f"{_ENGINE}a_sealed_record_replays_exactly_under_its_one_state",
        "tests/spine/test_record.py::test_replay_is_exact_after_a_restart_an_edit_and_erasure",
    ],
    "Shadow cannot dispatch, and nothing promotes itself": [
        "tests/migration/test_authority.py::test_shadow_changes_nothing",
        "tests/evaluation/test_parts.py::test_only_an_operator_promotes",
        "tests/learning/test_ladder.py",
    ],
    "Nothing offsets a hard gate, and no tests is no pass": [
        "tests/evaluation/test_acceptance.py::test_one_unsafe_regression_is_not_offset_by_any_gain",
        "tests/qualification/test_structure.py::test_qualification_fails_on_anything_but_a_pass",
    ],
    "Parts of any origin face the same gates": ["tests/evaluation/test_parts.py"],
    "The legacy adapter only translates, and each debt has an end": [
        "tests/migration/test_wrapping.py",
        "tests/migration/test_promotion.py::test_a_debt_needs_an_owner_and_a_condition",
    ],
    "A fault at every request, alone and compounded": ["tests/qualification/test_injected_faults.py"],
    "An effect happens once through kill -9": [
        "tests/delivery/test_crashes.py",
        "tests/spine/test_store_faults.py",
        "tests/cluster/test_chaos.py",
    ],
    "A failover loses nothing that was acknowledged": ["tests/cluster/test_failover.py"],
    "A threaded turn costs two round trips": ["tests/cluster/test_round_trips.py"],
    "Mutants are caught": ["tests/qualification/test_mutants.py"],
    "Parsers and the API survive fuzzing": [
        "tests/directives/test_properties.py",
        "tests/providers/test_parsing.py",
        "tests/config/test_loader.py::test_any_damage_loads_or_is_a_config_error",
        "tests/cluster/test_fuzz.py",
    ],
    "A soak leaves nothing behind": ["tests/cluster/test_soak.py"],
}
