// Changes that await a decision, each with its evidence packet: learned artifacts, and steps of a migration.
import { call, path } from "../api.js";
import { count, duration, moment, percent, plural, words } from "../format.js";
import { useAction, useApi } from "../hooks.js";
import { html, useState } from "../ui.js";
import { Badge, Card, Empty, Loaded, onForm, Table } from "./basics.js";

const SHARES = [
  ["final", "Routed rightly"],
  ["top3", "Among the finalists"],
  ["no_match_recall", "No-match found"],
  ["needs_correction", "Would need correcting"],
  ["questions", "Asked back"],
];
const STATUS_TONES = { ready: "warn", active: "good", refused: "bad" };

export const judged = ({ status }) =>
  status === "ready" ? "A candidate passed its gates, and awaits you." : `The candidate is ${status}.`;

export function Artifacts() {
  const [list, standing] = [useApi("v1/learning/candidates?limit=5", 15), useApi("v1/learning", 15).data];
  const [act, busy] = useAction();
  const learn = html`<button disabled=${busy}
    onClick=${() => act(() => call("POST", "v1/learning/candidates", {}), judged)}>
    ${busy ? "Learning…" : "Learn from labels"}
  </button>`;
  return html`<${Card} title="Learned artifacts" note="Built aside, tested against the past, and reversible."
    aside=${learn}>
    ${standing?.frozen && html`<div class="banner warn">Adaptation is frozen until someone has reviewed why.</div>
      <${Decide} verb="Resume" url="v1/learning/resume" done="Adaptation has resumed." />`}
    <${Loaded} from=${list}>${({ candidates }) => {
      const current = candidates.filter(({ status }, at) => at === 0 || status === "ready" || status === "active");
      return current.length
        ? current.map((each) => html`<${Candidate} key=${each.id} ...${each} />`)
        : html`<${Empty} title="No candidate">Label some turns, then learn from them.<//>`;
    }}<//>
  <//>`;
}

const Candidate = ({ id, status, at, classes, new_labels, past }) => html`<article class="item">
  <p class="row">
    <${Badge} term=${status} tone=${STATUS_TONES[status] ?? "plain"} />
    <b>${classes.map(words).join(", ")}</b>
    <span class="muted">${moment(at)}</span>
  </p>
  <p class="muted">
    From ${plural(new_labels, "new label")}. Of ${plural(past.replayed, "past turn")}, ${count(past.different)} would
    change: ${count(past.fixed)} fixed, ${count(past.broken)} broken.
  </p>
  <${Evidence} url=${path`v1/learning/candidates/${id}`} />
  ${status === "ready" &&
    html`<${Decide} verb="Activate" url=${path`v1/learning/candidates/${id}/activate`}
      done="Activated on every server." />`}
  ${status === "active" && html`<${Decide} verb="Roll back" url="v1/learning/rollback" done="Rolled back." />`}
</article>`;

export function Handover() {
  const status = useApi("v1/migration", 30).data;
  const list = useApi(status?.configured ? "v1/migration/promotions" : null, 30);
  return status?.configured &&
    html`<${Card} title="Promotions" note="Steps that hand turns from the legacy router to rootway.">
      ${status.stop &&
        html`<div class="banner bad">
          The migration has stopped (${words(status.stop.condition)}): ${status.stop.detail}
        </div>`}
      <p>${status.workloads.map(({ workload, stage }) =>
        html`<${Badge} tone="plain">${words(workload)}: ${words(stage)}<//> `)}</p>
      <${Loaded} from=${list}>${({ promotions }) => promotions.length
        ? promotions.map(({ id, stages, by, at }) => html`<article class="item" key=${id}>
            <p>
              <b>${Object.entries(stages).map(([workload, stage]) =>
                `${words(workload)} → ${words(stage)}`).join(", ")}</b>
              <span class="muted"> proposed by ${by}, ${moment(at)}</span>
            </p>
            <${Evidence} url=${path`v1/migration/promotions/${id}/packet`} />
            <${Decide} verb="Promote" url=${path`v1/migration/promotions/${id}/accept`} done="Promoted." />
          </article>`)
        : html`<${Empty} title="No promotion awaits">
          <code>rootway migrate promote --propose</code> gathers the evidence for one.
        <//>`}
      <//>
    <//>`;
}

function Decide({ verb, url, done }) {
  const [act, busy] = useAction();
  const submit = onForm(({ reason }) => act(() => call("POST", url, { reason }), done));
  return html`<form class="row" onSubmit=${submit}>
    <input class="grow" name="reason" aria-label="Reason" placeholder="Reason, for the record" />
    <button disabled=${busy}>${verb}</button>
  </form>`;
}

function Evidence({ url }) {
  const [open, setOpen] = useState(false);
  const found = useApi(open ? url : null);
  return html`<details onToggle=${(event) => setOpen(event.target.open)}>
    <summary>Evidence packet</summary>
    ${open && html`<${Loaded} from=${found}>${(data) => html`<${Packet} packet=${data.packet ?? data} />`}<//>`}
  </details>`;
}

function Packet({ packet }) {
  const cards = [packet.baseline, packet.candidate].map((side) => side?.scorecard);
  const share = (of) => of && html`${percent(of.value)} <small>${percent(of.low)}–${percent(of.high)}</small>`;
  return html`<div class="packet">
    <${Table} head=${["Measure", `#${packet.baseline?.name ?? "baseline"}`, `#${packet.candidate.name}`]}>
      ${SHARES.map(([field, name]) =>
        cards[1][field] &&
          html`<tr><td>${name}</td>${cards.map((card) => html`<td class="num">${share(card?.[field])}</td>`)}</tr>`)}
      <tr>
        <td>Time to decide, p50</td>
        ${cards.map((card) => html`<td class="num">${duration(card?.latency_ms && card.latency_ms.p50 / 1000)}</td>`)}
      </tr>
    <//>
    <${Table} head=${["Gate", "#Result"]}>${packet.gates.map(({ name, hard, status, detail }) => html`<tr>
      <td>${words(name)}${hard ? "" : " (advisory)"}<br /><small>${detail}</small></td>
      <td class="num"><${Badge} term=${status} /></td>
    </tr>`)}<//>
    <p class="muted">
      Judged on ${packet.corpora.map(({ name, cases }) => `${name} (${plural(cases, "case")})`).join(", ")}.
    </p>
    <p><button onClick=${() => download(packet)}>Download the whole packet</button></p>
  </div>`;
}

function download(packet) {
  const href = URL.createObjectURL(new Blob([JSON.stringify(packet, null, 2)], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: "packet.json" }).click();
  URL.revokeObjectURL(href);
}
