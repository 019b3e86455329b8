// How the API's closed vocabularies are named and coloured.
export const DISPOSITIONS = {
  routed: { label: "routed", tone: "good" },
  authorization_required: { label: "needs approval", tone: "warn" },
  clarification_required: { label: "asked back", tone: "info" },
  no_match: { label: "no match", tone: "plain" },
  control: { label: "command", tone: "violet" },
  blocked: { label: "blocked", tone: "bad" },
  router_failure: { label: "router failure", tone: "pink" },
};

export const RUNGS = {
  intuition: { label: "fast path", tone: "good", about: "directives, words and the thread" },
  memory: { label: "memory", tone: "violet", about: "earlier corrections" },
  encoder: { label: "encoder", tone: "info", about: "a small local model of meaning" },
  model: { label: "language model", tone: "warn", about: "only when doubt would be costly" },
};

/** The sources of evidence, in the order in which the documentation lists their tiers. */
export const SOURCES = {
  approval: "Approval",
  assignment: "Assigned in this turn",
  correction: "Corrected in this turn",
  answer: "Answer to a question",
  requested: "Requested by the caller",
  standing: "Standing assignment",
  legacy: "Legacy router",
  reference: "Reference to a mission",
  exclusion: "Ruled out",
  rule: "Reviewed rule",
  lexical: "Words",
  continuity: "The thread so far",
  history: "Earlier correction",
  hint: "Warning from history",
  traffic: "Share of no-match in the traffic",
  tie_break: "Tie-break",
  semantic: "Meaning",
  model: "Language model",
  mention: "Only mentioned",
};

const TONES = {
  good: "allowed completed answered healthy active clear open approved confirmed certain high passed fixes",
  warn: "grantable approval deferred degraded on_trial recovering strained suspended pending low rejected unknown",
  bad: "denied unavailable failed cooling dangerous quarantined blocked breaks",
  info: "medium local_only",
};

export const toneOf = (term) => Object.keys(TONES).find((tone) => TONES[tone].split(" ").includes(term)) ?? "plain";
