// What was done about a decision: the choice of agent, and every attempt on a timeline.
import { duration, figure, score, sum, words } from "../format.js";
import { RUNGS } from "../terms.js";
import { html } from "../ui.js";
import { Badge, Facts, Table } from "./basics.js";

export function Delivery({ outcomes, micros, waits }) {
  const details = (wanted) => outcomes.filter(({ kind }) => kind === wanted).map(({ detail }) => detail);
  const [deliveries, thoughts] = [details("delivery"), details("thought").flatMap(({ steps }) => steps)];
  const routing = Object.entries({ intuition: micros - sum(Object.values(waits)), ...waits })
    .map(([rung, spent]) => ({ name: `routing: ${RUNGS[rung].label}`, seconds: spent / 1e6, tone: "info" }));
  const steps = deliveries.flatMap((delivery) => delivery.steps);
  return html`
    ${deliveries.map(({ shape }) => shape?.choice && html`<${AgentChoice} ...${shape.choice} />`)}
    <section aria-label="Delivery">
      <h3>Delivery ${deliveries.map(({ status }) => html`<${Badge} term=${status} /> `)}</h3>
      <${Timeline} spans=${[...routing, ...steps.flatMap(spansOf)]} />
      ${!deliveries.length && html`<p class="muted">No work has been dispatched under this decision.</p>`}
      ${deliveries.map(({ shape, steps, reason, cost }) => html`<${Facts} rows=${[
        ["Outcome", reason],
        ["Provider plan", steps.map((step) => step.reason ?? "").join(" ").trim()],
        ["Shape",
          shape &&
            `${shape.handling}, needs ${shape.needs}, effects ${shape.effects}${shape.receipt
              ? ", with a receipt"
              : ""}`],
        ["Cost", cost > 0 && figure(cost)],
      ]} />`)}
      ${thoughts.length > 0 &&
        html`<h3>Models asked about the route</h3><${Timeline} spans=${thoughts.flatMap(spansOf)} />`}
    </section>`;
}

function spansOf(step) {
  if (step.step === "model") {
    return step.attempts.map(({ provider, model, seconds, failure }) => ({
      name: `${provider}/${model}`,
      seconds,
      tone: failure ? "bad" : "good",
      note: failure && `${words(failure.kind)}${failure.status ? ` (${failure.status})` : ""}`,
    }));
  }
  const fine = step.outcome === "answered";
  const note = [!fine && words(step.outcome), step.detail, step.verdict && `governance: ${step.verdict}`]
    .filter(Boolean)
    .join(": ");
  return [
    { name: `${step.step} ${step.agent ?? step.tool}`, seconds: step.seconds, tone: fine ? "good" : "bad", note },
  ];
}

/** Attempts run one after another, so each starts where the last one ended. */
function Timeline({ spans }) {
  const until = (end) => sum(spans.slice(0, end).map(({ seconds }) => seconds));
  const share = (seconds) => `${(100 * seconds) / (until() || 1)}%`;
  return html`<ol class="timeline">${spans.map(({ name, seconds, tone, note }, at) => html`<li class=${tone}>
    <span class="clip" title=${name}>${name}</span>
    <span class="track"><i style=${{ marginLeft: share(until(at)), width: share(seconds) }} /></span>
    <span class="num">${duration(seconds)}</span>
    ${note && html`<small>${note}</small>`}
  </li>`)}</ol>`;
}

const AgentChoice = ({ reason, candidates, agent }) => html`<section aria-label="Choice of agent">
  <h3>Choice of agent</h3>
  <p class="muted">${reason}</p>
  <${Table} head=${["Agent", "Markers", "#Score", "#Composite", "#Weight", "#Trust"]}>
    ${candidates.map((each) => html`<tr>
      <td>${each.name === agent ? html`<b>${each.name}</b>` : each.name}</td>
      <td title=${Object.entries(each.markers).map(([type, level]) => `${type} ${score(level)}`).join("\n")}>
        <${Badge} term=${each.band} />
      </td>
      ${[each.blended, each.composite, each.hebbian_weight, each.trust].map((value) =>
        html`<td class="num">${score(value)}</td>`)}
    </tr>`)}
  <//>
</section>`;
