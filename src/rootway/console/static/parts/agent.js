import { call, path } from "../api.js";
import { count, plural, score } from "../format.js";
import { useAction, useApi, useMay } from "../hooks.js";
import { html, useState } from "../ui.js";
import { Badge, Card, Choice, Loaded, Table } from "./basics.js";
import { Chart } from "./chart.js";

const SPANS = [[3600, "1h"], [86400, "24h"], [7 * 86400, "7d"]];
const TONES = ["good", "info", "warn", "pink", "plain"];

export function Agent({ name, standing, trust, trust_tier, violations, in_flight, skills }) {
  const [seconds, setSeconds] = useState(SPANS[0][0]);
  const history = useApi(`${path`v1/agents/${name}/history`}?seconds=${seconds}`, 5);
  const [act, busy] = useAction();
  const [verb, next, done] = standing === "active"
    ? ["Quarantine", "quarantined", `${name} gets no work until it is released.`]
    : ["Release", "active", `${name} can take work again.`];
  const facts = [
    `Trust ${score(trust)}, ${trust_tier}`,
    in_flight && `${count(in_flight)} in flight`,
    violations && plural(violations, "violation"),
  ];
  const change = () => act(() => call("PUT", path`v1/agents/${name}/standing`, { standing: next }), done);
  return html`<${Card} title=${name} note=${facts.filter(Boolean).join(" · ")}
    aside=${html`<div class="row">
      <${Badge} term=${standing} />
      ${useMay().operate && html`<button disabled=${busy} onClick=${change}>${verb}</button>`}
    </div>`}>
    <${Table} head=${["Works in", "Markers", "#Weight", "#Done", "#Failed"]}>${skills.map((skill) => html`<tr>
      <td>${skill.capability}</td>
      <td><${Badge} term=${skill.band} /> ${skill.sentinel_alert && html`<${Badge} tone="warn">oscillating<//>`}</td>
      <td class="num">${score(skill.weight)}</td>
      <td class="num">${count(skill.successes)}</td>
      <td class="num">${count(skill.failures)}</td>
    </tr>`)}<//>
    <header>
      <h3>Weight and trust</h3><${Choice} label="History" options=${SPANS} value=${seconds} onChange=${setSeconds} />
    </header>
    <${Loaded} from=${history}>
      ${({ capabilities }) => html`<${History} capabilities=${Object.entries(capabilities)} />`}
    <//>
  <//>`;
}

function History({ capabilities }) {
  const samples = capabilities.flatMap(([, own]) => own);
  const times = [...new Set(samples.map(({ at }) => at))].sort((a, b) => a - b);
  const line = (own, field) => {
    const values = new Map(own.map((sample) => [sample.at, sample[field]]));
    return times.map((at) => values.get(at) ?? null);
  };
  const weights = capabilities
    .slice(0, TONES.length)
    .map(([name, own], at) => ({ label: `weight in ${name}`, tone: TONES[at], values: line(own, "weight") }));
  return times.length
    ? html`<${Chart} label="Weight and trust over time" height=${130} format=${score} times=${times}
        series=${[...weights, { label: "trust", tone: "violet", values: line(samples, "trust") }]} />`
    : html`<p class="muted">It has done no work in this period.</p>`;
}
