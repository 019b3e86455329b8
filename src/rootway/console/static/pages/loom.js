import { moment, words } from "../format.js";
import { useAge, useApi } from "../hooks.js";
import { Agent } from "../parts/agent.js";
import { Card, Choice, Empty, Header, Loaded } from "../parts/basics.js";
import { Markers } from "../parts/markers.js";
import { LAYERS, Topology } from "../parts/topology.js";
import { html } from "../ui.js";

const EVENTS = "placed,removed,restored,violation,accused,misleading,sentinel,stress,reaction,too_deep,released";

export function Loom({ route }) {
  const { layer = "all", region: wanted } = route.params;
  const regions = useApi("v1/regions", 10);
  const agents = useApi("v1/agents", 3).data?.agents ?? [];
  const markers = useFadingMarkers();
  const all = regions.data?.regions ?? [];
  const region = all.find(({ id }) => id === wanted) ?? all.find(({ agent }) => agent) ?? all[0];
  const agent = agents.find(({ name }) => name === region?.agent);
  const layers = [["all", "All"], ...Object.entries(LAYERS).map(([id, { label }]) => [id, label])];
  return html`
    <${Header} title="Loom"
      about="Work leaves markers that fade. Fresh warnings steer turns from an agent; its weight is its record.">
      <${Choice} label="Heat" options=${layers} value=${layer} onChange=${(layer) => route.go({ layer })} />
    <//>
    <${Loaded} from=${regions}>${() => html`<div class="grid columns loom">
      <${Card} title="Regions and agents" note="A thicker line is a higher weight. Choose any part to see its markers.">
        <${Topology} regions=${all} agents=${agents} markers=${markers} layer=${layer} chosen=${region}
          to=${(region) => route.to({ region })} />
      <//>
      <div>
        ${agent && html`<${Agent} key=${agent.name} ...${agent} />`}
        <${Markers} region=${region} regions=${all} markers=${markers} />
      </div>
      <${Events} />
    </div>`}<//>`;
}

/** Between readings, each marker fades by the half-life that the server gave it. */
function useFadingMarkers() {
  const { data } = useApi("v1/markers?limit=5000", 3);
  const age = useAge(data);
  return (data?.markers ?? []).map((marker) => ({
    ...marker,
    level: marker.current_intensity * 0.5 ** (age / (marker.half_life ?? Infinity)),
  }));
}

function Events() {
  const found = useApi(`v1/colony/events?limit=8&kind=${EVENTS}`, 5);
  return html`<${Card} title="Interventions and signals">
    <${Loaded} from=${found}>${({ events }) => events.length
      ? html`<ul class="events">${events.map(({ at, kind, by, agent, region, type, detail }) => html`<li>
          <time class="muted">${moment(at)}</time>
          <span>
            <b>${words(kind)}</b> ${type && html`<code>${type}</code>`} ${region ?? agent} <span class="muted">
              by ${by}${detail && `: ${detail}`}
            </span>
          </span>
        </li>`)}</ul>`
      : html`<${Empty} title="Nothing yet">Markers that operators place, violations and alerts are recorded here.<//>`}
    <//>
  <//>`;
}
