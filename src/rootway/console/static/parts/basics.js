import { count, percent, sentence, sum, words } from "../format.js";
import { DISPOSITIONS, toneOf } from "../terms.js";
import { html } from "../ui.js";

const WINDOWS = ["5m", "1h", "24h", "7d", "30d"].map((name) => [name, name]);

export const isShortcut = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select"));

/** A form's submit handler, which is given the values of its fields. */
export const onForm = (handle) => (event) => {
  event.preventDefault();
  handle(Object.fromEntries(new FormData(event.target)));
};

export const Icon = ({ path }) =>
  html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${path} /></svg>`;

export const Header = ({ title, about, children }) => html`<header class="page">
  <div><h1>${title}</h1><p class="muted">${about}</p></div>
  ${children}
</header>`;

export const Card = ({ title, note, aside, children }) => html`<section class="card" aria-label=${title}>
  <header><div><h2>${title}</h2>${note && html`<p class="muted">${note}</p>`}</div>${aside}</header>
  ${children}
</section>`;

export const Badge = ({ term, tone = toneOf(term), children = words(term) }) =>
  html`<span class="badge ${tone}">${children}</span>`;

/** `of` is a decision. One that carries out an approved request says so, lest it look as if nobody had been asked. */
export function Disposition({ of: { disposition, candidates } }) {
  const { tone, label } = DISPOSITIONS[disposition];
  const approved = disposition === "routed" && candidates?.[0]?.source === "approval";
  return html`<${Badge} tone=${tone}>${approved ? "approved" : label}<//>`;
}

export const Empty = ({ title, children }) =>
  html`<div class="empty"><strong>${title}</strong><p>${children}</p></div>`;

/** The router's own messages put what is to be typed between backticks. */
export const Prose = ({ text }) => text.split(/`([^`\n]+)`/).map((part, at) => at % 2 ? html`<code>${part}</code>` : part);

export const Problem = ({ message, retry }) => html`<div class="banner bad" role="alert">
  <span><${Prose} text=${sentence(message)} /></span>${retry && html`<button onClick=${retry}>Try again</button>`}
</div>`;

/** Shows what `useApi` found. After a failed refresh, the last data stays under the error. */
export const Loaded = ({ from, children }) => html`
  ${from.error && html`<${Problem} message=${from.error.message} retry=${from.reload} />`}
  ${from.data !== undefined
    ? children(from.data)
    : !from.error && html`<div class="loading" aria-busy="true">Loading…</div>`}`;

export const Meter = ({ value, tone = "good" }) =>
  html`<span class="meter ${tone}"><i style=${{ width: `${100 * value}%` }} /></span>`;

/** One bar, split among the `kinds` that have a count. */
export const Stack = ({ counts, kinds, of = sum(Object.values(counts)) }) => html`<span class="stack">
  ${Object.entries(kinds).map(([kind, { label, tone }]) => counts[kind] > 0 && html`
    <i class=${tone} title="${label}: ${count(counts[kind])}" style=${{ width: percent(counts[kind], of) }} />`)}
</span>`;

export const Dot = ({ tone, children }) => html`<span class="dot ${tone}">${children}</span>`;

/** Rows whose value is empty are left out. */
export const Facts = ({ rows }) => html`<dl class="facts">
  ${rows.map(([name, value]) => value && html`<dt>${name}</dt><dd>${value}</dd>`)}
</dl>`;

/** A heading that starts with # is of a column of numbers. */
export const Table = ({ head, children }) => html`<div class="scroll"><table>
  <thead>
    <tr>
      ${head.map((name) => html`<th scope="col" class=${name[0] === "#" ? "num" : null}>${name.replace("#", "")}</th>`)}
    </tr>
  </thead>
  <tbody>${children}</tbody>
</table></div>`;

export const Choice = ({ label, options, value, onChange, disabled }) =>
  html`<div class="choice" role="group" aria-label=${label}>
    ${options.map(([id, name]) =>
      html`<button type="button" aria-pressed=${id === value} disabled=${disabled} onClick=${() => onChange(id)}>
        ${name}
      </button>`)}
  </div>`;

export const Windows = ({ route, period }) => html`
  <${Choice} label="Period" options=${WINDOWS} value=${route.params.window ?? period?.window}
    onChange=${(window) => route.go({ window })} />`;

export const CatchingUp = ({ period }) =>
  !period.complete &&
  html`<div class="banner info">Older decisions are still being counted, so these figures may be low.</div>`;

/** `text` is undefined while it loads, and null when there is none to show. */
export const Excerpt = ({ text }) =>
  text === null ? html`<span class="clip faint">text not available</span>` : html`<bdi class="clip">${text}</bdi>`;
