import { query } from "../api.js";
import { count, duration, figure, moment, percent, plural, sum } from "../format.js";
import { link, useApi, useExcerpts } from "../hooks.js";
import {
  Badge,
  Card,
  CatchingUp,
  Disposition,
  Dot,
  Empty,
  Excerpt,
  Header,
  Loaded,
  Stack,
  Table,
  Windows,
} from "../parts/basics.js";
import { Chart } from "../parts/chart.js";
import { DISPOSITIONS, RUNGS } from "../terms.js";
import { html, useState } from "../ui.js";

const MISSIONS_SHOWN = 8;
const FEWEST_STEPS = 16;

export function Overview({ route, waiting }) {
  const figures = useApi(`v1/statistics${query({ window: route.params.window })}`, 3);
  const status = useApi("v1/status", 3);
  const providers = useApi("v1/providers", 3);
  const [pointing, setPointing] = useState(false);
  const latest = useApi("v1/decisions?limit=7", pointing ? 0 : 3);
  return html`
    <${Header} title="Overview"
      about="For every turn, rootway decides which mission owns it, whether that may act, and who does the work.">
      <${Windows} route=${route} period=${figures.data?.period} />
    <//>
    ${route.params.welcome && html`<${Welcome} close=${route.to({ welcome: null })} />`}
    <${Loaded} from=${figures}>${(data) => html`
      <${CatchingUp} period=${data.period} />
      <${Journey} ...${data} waiting=${waiting.total} />
      <div class="grid">
        <${Latest} from=${latest} onPoint=${setPointing} />
        <${Traffic} ...${data} />
        <${ByMission} ...${data} />
        <${Speed} ...${data} />
        <${Providers} from=${providers} use=${data.models} />
        <${Modes} from=${status} />
      </div>`}
    <//>`;
}

const Welcome = ({ close }) => html`<div class="banner good welcome">
  <span>
    <b>This is a simulated bicycle shop.</b> Each message is a <i>turn</i>, and each desk, such as
    billing, a <i>mission</i>. The customers, agents and models are scripts; the routing is real. Open a turn below to
    see why it went there, then <a href=${link("inbox")}>approve a refund</a> or
    else <a href=${link("playground")}>play the customer</a>.
  </span>
  <a href=${close} aria-label="Dismiss">×</a>
</div>`;

function Journey({ decisions, dispositions, rungs, routing, delivery, statuses, cost, corrected, waiting }) {
  const unaided = percent(decisions - (rungs.model ?? 0), decisions);
  return html`<ol class="journey" aria-label="How a turn travels">
    <${Leg} name="Route" question="Which mission owns it?" href=${link("decisions")}
      value=${count(decisions)} unit="turns">
      ${unaided} with no language model, typically in ${duration(routing.p50)}
    <//>
    <${Leg} name="Govern" question="May it act?" href=${link("decisions", { disposition: "authorization_required" })}
      value=${count(dispositions.authorization_required)} unit="held for approval">
      ${count(dispositions.blocked)} blocked
      ${waiting > 0 && html` · <a href=${link("inbox")}>${count(waiting)} waiting for you</a>`}
    <//>
    <${Leg} name="Deliver" question="Who does the work?" href=${link("loom")}
      value=${percent(statuses.completed, sum(Object.values(statuses)))} unit="completed">
      ${count(statuses.failed)} failed, ${count(statuses.unknown)} unknown
      · typically ${duration(delivery.p50)} · cost ${figure(cost)}
    <//>
    <${Leg} name="Learn" question="Was it right?" href=${link("missions")}
      value=${percent(corrected, decisions)} unit="corrected">
      ${plural(corrected, "turn")} moved to another mission by a person
    <//>
  </ol>`;
}

const Leg = ({ name, question, href, value, unit, children }) => html`<li class="card">
  <h2>${name} <span class="muted">${question}</span></h2>
  <a class="headline" href=${href}><b>${value}</b> ${unit}</a>
  <p class="muted">${children}</p>
</li>`;

function Latest({ from, onPoint }) {
  const excerpt = useExcerpts(from.data?.decisions.map(({ id }) => id) ?? []);
  return html`<${Card} title="Latest turns" note="Open one to see why it went where it did."
    aside=${html`<a href=${link("decisions")}>All</a>`}>
    <${Loaded} from=${from}>${({ decisions }) => decisions.length
      ? html`<div class="feed" onPointerEnter=${() => onPoint(true)} onPointerLeave=${() => onPoint(false)}>
          ${decisions.map((decision) => html`<a key=${decision.id} href=${link("decisions", { id: decision.id })}>
            <${Excerpt} text=${excerpt(decision.id)} />
            <b class="clip">${decision.mission}</b>
            <${Disposition} of=${decision} />
          </a>`)}
        </div>`
      : html`<${Empty} title="No turns yet">
          Point an OpenAI client at <code>${new URL("../v1", location.href).href}</code> with the
          model <code>auto</code>, or try the <a href=${link("playground")}>Playground</a>.
        <//>`}
    <//>
  <//>`;
}

/** Without the empty steps from before the first turn. */
function sinceFirst(series) {
  const first = series.findIndex((point) => Object.keys(point.dispositions).length);
  return series.slice(Math.max(0, Math.min(first, series.length - FEWEST_STEPS)));
}

const Quiet = () => html`<${Empty} title="No turns in this period">A longer period may have some.<//>`;

function Traffic({ series, dispositions, decisions, period }) {
  const points = sinceFirst(series);
  const bars = Object.entries(DISPOSITIONS)
    .filter(([kind]) => dispositions[kind])
    .map(([kind, look]) => ({ ...look, values: points.map((point) => point.dispositions[kind] ?? 0) }));
  return html`<${Card} title="Traffic" note="Turns every ${duration(period.step)}, by what was decided.">
    ${decisions
      ? html`<${Chart} bars label="Turns over time" height=${196} format=${count} times=${points.map(({ at }) => at)}
          series=${bars} />`
      : html`<${Quiet} />`}
  <//>`;
}

function ByMission({ missions }) {
  return html`<${Card} title="By mission" note="Who owned the turns."
    aside=${html`<a href=${link("missions")}>All</a>`}>
    ${missions.length ? html`<${Table} head=${["Mission", "Share", "#Turns", "#Corrected"]}>
      ${missions.slice(0, MISSIONS_SHOWN).map(({ mission, decisions, dispositions, corrected }) =>
        html`<tr key=${mission}>
          <td><a class="clip name" href=${link("decisions", { mission })}>${mission}</a></td>
          <td class="wide"><${Stack} counts=${dispositions} kinds=${DISPOSITIONS} of=${missions[0].decisions} /></td>
          <td class="num">${count(decisions)}</td>
          <td class="num">${percent(corrected, decisions)}</td>
        </tr>`)}
    <//>` : html`<${Quiet} />`}
  <//>`;
}

function Speed({ series, rungs, routing, decisions }) {
  const points = sinceFirst(series);
  const lines = [
    ["p50", "good"],
    ["p95", "info"],
  ].map(([share, tone]) => ({ label: share, tone, values: points.map((point) => point.routing[share]) }));
  return html`<${Card} title="Where turns settle" note="A turn climbs to a slower rung only while it is in doubt.">
    ${decisions ? html`
      <${Stack} counts=${rungs} kinds=${RUNGS} />
      <p class="legend">${Object.entries(RUNGS).map(([rung, { label, tone, about }]) => html`
        <span title=${about}><${Dot} tone=${tone}>${label} <b>${percent(rungs[rung], decisions)}</b><//></span>`)}</p>
      <h3>
        Time to decide <span class="muted">
          p50 ${duration(routing.p50)} · p95 ${duration(routing.p95)} · p99 ${duration(routing.p99)}
        </span>
      </h3>
      <${Chart} label="Time to decide" height=${140} format=${duration} times=${points.map(({ at }) => at)}
        series=${lines} />` : html`<${Quiet} />`}
  <//>`;
}

function Providers({ from, use }) {
  return html`<${Card} title="Providers" note="When a model fails, the turn falls through to the next.">
    <${Loaded} from=${from}>${({ models }) => models.length
      ? html`<${Table} head=${["Model", "Health", "#Calls", "#Failed", "#Cost"]}>${models.map((each) => {
          const used = use.find(({ provider, model }) => provider === each.provider && model === each.model);
          return html`<tr>
            <td>${each.provider}/${each.model} <small>${each.tier}${each.local && ", local"}</small></td>
            <td>
              <${Badge} term=${each.condition} /> ${!each.reliable && html`<${Badge} tone="warn">unreliable<//>`}
              ${each.ready_in > 0 && html` <small>${duration(Math.ceil(each.ready_in))}</small>`}
            </td>
            <td class="num">${count(used?.calls)}</td>
            <td class="num">${percent(used?.failures, used?.calls ?? 0)}</td>
            <td class="num">${figure(used?.cost ?? 0)}</td>
          </tr>`;
        })}<//>`
      : html`<${Empty} title="No providers">Add one under <code>providers:</code> to let a model answer.<//>`}
    <//>
  <//>`;
}

function Modes({ from }) {
  return html`<${Card} title="Degradation" note="When a part is down, the router goes on in a named mode.">
    <${Loaded} from=${from}>${({ modes, shedding, config_problem, records_dropped, version, started }) => {
      const troubles = [
        ...modes.map(({ mode, cause, since }) => [mode, `${cause} (since ${moment(since)})`]),
        shedding.length > 0 && ["under pressure", `paused: ${shedding.join(", ")}`],
        config_problem && ["config refused", config_problem],
        records_dropped > 0 && ["records dropped", count(records_dropped)],
      ].filter(Boolean);
      return html`
        ${troubles.map(([name, cause]) => html`<div class="banner warn"><span><b>${name}</b> ${cause}</span></div>`)}
        ${!troubles.length && html`<div class="banner good">No degradation mode is active.</div>`}
        <p class="faint">rootway ${version}, started ${moment(started)}</p>`;
    }}<//>
  <//>`;
}
