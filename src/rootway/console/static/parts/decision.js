// One decision, from the turn to its delivery.
import { path } from "../api.js";
import { duration, moment, percent, plural, words } from "../format.js";
import { link, useApi, useMay } from "../hooks.js";
import { RUNGS, SOURCES } from "../terms.js";
import { html, useEffect, useLayoutEffect, useRef } from "../ui.js";
import { Badge, Disposition, Facts, Loaded, Meter } from "./basics.js";
import { Correct } from "./correct.js";
import { Delivery } from "./delivery.js";

const CHANCES_SHOWN = 3;

export function DecisionPanel({ id, close, withText = true }) {
  const may = useMay();
  const account = useApi(path`v1/decisions/${id}`, 2);
  const kept = useApi(may.text && withText ? path`v1/decisions/${id}/text` : null);
  // A reply is written just after the outcome of its work.
  useEffect(() => {
    const timer = setTimeout(kept.reload, 500);
    return () => clearTimeout(timer);
  }, [account.data?.outcomes.length]);
  const panel = useRef();
  // On a narrow screen the panel takes the place of a list that may have been scrolled far down.
  useLayoutEffect(() => void (close && panel.current.scrollIntoView({ block: "nearest" })), [Boolean(account.data)]);
  return html`<aside class="card panel" aria-label="Decision" ref=${panel}>
    ${close && html`<a class="button close" href=${close}>Close</a>`}
    <${Loaded} from=${account}>${(decision) => html`
      <header>
        <h2><bdi>${decision.mission ?? "No mission"}</bdi> <${Disposition} of=${decision} /></h2>
        <p class="muted">${decision.explanation.split("\n")[0]}</p>
      </header>
      ${withText && html`<${Texts} kept=${kept.data} message=${decision.message} />`}
      ${decision.control ? null : html`<${Labels} decision=${decision} />`}
      <${Evidence} ...${decision} />
      <${Stages} ...${decision} />
      <${Governance} ...${decision} />
      <${Delivery} ...${decision} />
      <${Record} ...${decision} />`}
    <//>
  </aside>`;
}

function Texts({ kept, message }) {
  if (!useMay().text) return html`<p class="faint">This key may not read the turn's text.</p>`;
  if (!kept) return null;
  const said = [
    ["Turn", kept.turn],
    ["Request", kept.request !== kept.turn && kept.request],
    ["Reply", kept.reply ?? message],
  ];
  return html`
    ${!kept.turn && !kept.request && html`<p class="faint">The text has expired, was forgotten, or was never kept.</p>`}
    ${said.map(([name, text]) => text && html`<${Quote} name=${name} text=${text} />`)}`;
}

export const Quote = ({ name, text }) => html`<figure class="quote">
  <figcaption>${name}</figcaption><blockquote dir="auto" tabindex=${text.length > 500 ? 0 : null}>${text}</blockquote>
</figure>`;

function Labels({ decision }) {
  const { id, mission, candidates, corrections } = decision;
  // Two faults with two cures: a finalist was passed over, or the right mission was never found.
  const missed = (right) => candidates.some((each) => each.mission === right)
    ? ", a finalist that was passed over"
    : ", which was not among the finalists";
  return html`
    ${corrections.map(({ mission, was, by, at, strength }) => html`<div class="banner info"><span>
      ${moment(at)}: ${by.user ?? by.id} ${mission === (was ?? "general")
        ? "confirmed this route"
        : html`corrected it to <b>${mission === "general" ? "no mission" : mission}</b>${
          mission !== "general" && missed(mission)}`}
      ${strength === "unreviewed" && " (not yet reviewed)"}
    </span></div>`)}
    ${useMay().judge &&
      html`<${Correct} id=${id} mission=${mission} options=${candidates.map((each) => each.mission)} />`}`;
}

function Evidence({ evidence, confidence, override, also }) {
  const tiers = Object.keys(SOURCES);
  const ordered = evidence.toSorted((a, b) => tiers.indexOf(a.source) - tiers.indexOf(b.source));
  const remarks = [
    `${confidence.evidence_class} evidence`,
    confidence.uncertain && "accepted in spite of doubt",
    confidence.conflict && "the evidence conflicts",
    confidence.degraded && "degraded",
  ];
  return html`<section aria-label="Evidence">
    <h3>Evidence <span class="muted">highest tier first</span></h3>
    <${Facts} rows=${[
      ...ordered.map((claim) => [SOURCES[claim.source] ?? words(claim.source), html`<${Claim} ...${claim} />`]),
      ["Override", override && `a lower tier prevailed: ${words(override)}`],
      ["Second request", also],
      ["Confidence", html`<${Badge} term=${confidence.grade} /> ${remarks.filter(Boolean).join(", ")}`],
    ]} />
  </section>`;
}

function Claim({ source, missions, strengths, unowned, note, age, opposes }) {
  const remark = [opposes && "against", note && `noted: ${words(note)}`, age >= 1 && `${duration(Math.round(age))} old`]
    .filter(Boolean)
    .join(", ");
  const chances = [
    ...strengths.slice(0, CHANCES_SHOWN).map((strength, at) => [missions[at], strength]),
    [null, unowned],
  ];
  return html`
    ${strengths.length
      ? html`<div class="chances">${chances.map(([mission, chance], at) => html`
          <bdi class="clip ${mission ? "" : "muted"}">${mission ?? "no mission"}</bdi>
          <${Meter} value=${chance} tone=${!at && mission && chance > unowned ? "good" : "plain"} />
          <span class="num">${percent(chance)}</span>`)}</div>`
      : `${source === "traffic" ? percent(unowned) : missions.join(", ") || "no mission"} `}
    ${remark && html`<small>${remark}</small>`}`;
}

const Stages = ({ steps }) => steps.length > 0 && html`<section aria-label="Finalists">
  <h3>Finalists <span class="muted">at each stage</span></h3>
  <${Facts} rows=${steps.map(({ rung, finalists, row }, at) => [RUNGS[rung].label, html`
    ${finalists.map((name, place) => html`<${Badge} tone=${place ? "plain" : "good"}>${name}<//> `)}
    <small>${at + 1 < steps.length ? "escalated" : "settled"}: ${words(row)}</small>`])} />
</section>`;

const Governance = ({ ruling, consequence, data, approval, modes }) => html`<section aria-label="Governance">
  <h3>Governance</h3>
  <${Facts} rows=${[
    ["Verdict",
      html`<${Badge} term=${ruling.verdict} /> ${ruling.reasons.map((reason) => html`<code>${reason}</code> `)}`],
    ["Consequence", consequence],
    ["Data", data === "any" ? "may go to any permitted worker" : "stays with local agents and models"],
    ["Approval", approval && html`<code>${approval.code}</code> <${Badge} term=${approval.status} />
      ${approval.settled_by && ` by ${approval.settled_by}`}
      ${approval.status === "pending" && html` <a href=${link("inbox")}>Decide in the Inbox</a>`}
      ${approval.redeemed_as && html` · <a href=${link("decisions", { id: approval.redeemed_as })}>see it run</a>`}`],
    ["Degraded", modes.join(", ")],
  ]} />
</section>`;

const Record = ({ id, at, principal, thread, follows, state, provenance, length, mandate, explanation }) =>
  html`<section aria-label="Record">
    <h3>Record</h3>
    <${Facts} rows=${[
      ["Decision", html`<code>${id}</code> <small>${moment(at)}, ${plural(length, "character")}</small>`],
      ["From",
        html`${principal.id}${principal.user &&
          html`, for <a href=${link("decisions", { user: principal.user })}>${principal.user}</a>`}`],
      ["Thread", thread && html`<a href=${link("decisions", { thread })}>${thread}</a>`],
      ["Follows", follows && html`<a href=${link("decisions", { id: follows })}>${follows}</a>`],
      ["Decided by", mandate && `${mandate.owner}, at the migration's ${words(mandate.stage)} stage`],
      ["Active state",
        html`<code>${state}</code> ${provenance && html`<small>${provenance.artifacts ?? "nothing learned"}</small>`}`],
    ]} />
    <details><summary>In plain words</summary><pre>${explanation}</pre></details>
  </section>`;
