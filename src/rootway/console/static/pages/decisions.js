import { query } from "../api.js";
import { moment } from "../format.js";
import { link, useApi, useEvent, useExcerpts } from "../hooks.js";
import { Badge, Disposition, Empty, Excerpt, Header, isShortcut, Loaded } from "../parts/basics.js";
import { DecisionPanel } from "../parts/decision.js";
import { DISPOSITIONS, RUNGS } from "../terms.js";
import { html, useEffect, useRef, useState } from "../ui.js";

export function Decisions({ route }) {
  const { id, before, mission, disposition, thread, user, until } = route.params;
  const [paused, setPaused] = useState(false);
  const [pointing, setPointing] = useState(false);
  const live = !paused && !before && !id;
  const filters = { mission, disposition, thread, user, until: until && new Date(until) / 1000 };
  const list = useApi(`v1/decisions${query({ ...filters, before })}`, live && !pointing ? 2 : 0);
  const rows = useRef();
  useEvent(document, "keydown", (event) => {
    if (!isShortcut(event)) return;
    const ids = list.data?.decisions.map((decision) => decision.id) ?? [];
    const step = { j: 1, k: -1 }[event.key];
    const next = step && rows.current?.children[ids.indexOf(id) + step];
    if (next) {
      next.focus();
      next.click();
    }
    if (event.key === "Escape" && id) route.go({ id: null });
  });
  const toggleLive = () => {
    setPaused(live);
    if (!live) route.go({ id: null, before: null });
  };
  const filtered = Object.values(filters).some(Boolean);
  return html`
    <${Header} title="Decisions" about="Every turn, with the evidence for where it went.">
      <button aria-pressed=${live} class="live" onClick=${toggleLive}>${live ? "Live" : "Paused"}</button>
    <//>
    <div class="split ${id ? "open" : ""}">
      <div class="main">
        <${Filters} route=${route} filtered=${filtered} />
        <${Loaded} from=${list}>${({ decisions, next }) => html`
          ${decisions.length
            ? html`<${Rows} rows=${rows} onPoint=${setPointing} decisions=${decisions} route=${route} />`
            : html`<div class="card"><${Empty} title=${filtered || before ? "No decision matches" : "No decisions yet"}>
                ${filtered || before
                  ? "A thread or a user must match exactly."
                  : "Each turn that is sent to the server appears here within seconds."}
              <//></div>`}
          <p class="row">
            ${before && html`<a class="button" href=${route.to({ before: null })}>Newest</a>`}
            ${next && html`<a class="button" href=${route.to({ before: next })}>Older</a>`}
            <span class="faint keys"><kbd>j</kbd> <kbd>k</kbd> next and previous, <kbd>Esc</kbd> close</span>
          </p>`}
        <//>
      </div>
      ${id && html`<${DecisionPanel} key=${id} id=${id} close=${route.to({ id: null })} />`}
    </div>`;
}

function Filters({ route, filtered }) {
  const missions = useApi("v1/missions").data?.missions.map(({ name }) => name) ?? [];
  const { params } = route;
  const set = (name) => ({ onChange: (event) => route.go({ [name]: event.target.value, before: null }) });
  const typed = (name) => ({ ...set(name), key: `${name} ${params[name]}`, defaultValue: params[name] ?? "" });
  return html`<div class="row filters" role="search">
    <select aria-label="Mission" value=${params.mission ?? ""} ...${set("mission")}>
      <option value="">Any mission</option>
      ${[...new Set([...missions, params.mission])].map((name) => name && html`<option value=${name}>${name}</option>`)}
    </select>
    <select aria-label="Disposition" value=${params.disposition ?? ""} ...${set("disposition")}>
      <option value="">Any disposition</option>
      ${Object.entries(DISPOSITIONS).map(([kind, { label }]) => html`<option value=${kind}>${label}</option>`)}
    </select>
    <input aria-label="Thread" placeholder="Thread" ...${typed("thread")} />
    <input aria-label="User" placeholder="User" ...${typed("user")} />
    <label>
      <span class="muted">Until</span><input type="datetime-local" value=${params.until ?? ""} ...${set("until")} />
    </label>
    ${filtered && html`<a href=${link("decisions")}>Clear</a>`}
  </div>`;
}

/** The list holds still under the pointer, so that a click lands on the row that it was meant for. */
function Rows({ decisions, route, rows, onPoint }) {
  useEffect(() => () => onPoint(false), []);
  const excerpt = useExcerpts(decisions.map(({ id }) => id));
  return html`<div class="card list decisions">
    <div class="head" aria-hidden="true">
      <span>Time</span><span>Turn</span><span>Mission</span><span>Disposition</span>
      <span class="extra">Confidence</span><span class="extra">Settled by</span><span class="extra">Thread</span>
    </div>
    <div ref=${rows} onPointerEnter=${() => onPoint(true)} onPointerLeave=${() => onPoint(false)}>
      ${decisions.map((decision) => html`
        <a key=${decision.id} href=${route.to({ id: decision.id })} aria-current=${decision.id === route.params.id}>
          <time class="muted">${moment(decision.at)}</time>
          <${Excerpt} text=${excerpt(decision.id)} />
          <b class="clip" title=${decision.mission}>${decision.mission}</b>
          <span><${Disposition} of=${decision} /></span>
          <span class="extra muted">
            ${decision.confidence.uncertain ? html`<${Badge} tone="warn">in doubt<//>` : decision.confidence.grade}
          </span>
          <span class="extra muted">${RUNGS[decision.rung].label}</span>
          <bdi class="extra muted clip">${decision.thread}</bdi>
        </a>`)}
    </div>
  </div>`;
}
