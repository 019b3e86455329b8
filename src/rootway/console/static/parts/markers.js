import { call, query } from "../api.js";
import { duration, score } from "../format.js";
import { useAction, useMay } from "../hooks.js";
import { html } from "../ui.js";
import { Card, Meter, onForm } from "./basics.js";
import { toneOfMarker } from "./topology.js";

const TYPES = [
  "danger.error_prone", "danger.untrusted", "resource.depleted", "resource.contested", "resource.available",
  "quality.low", "quality.high", "path.hot", "opportunity.found",
];
const HALF_LIVES = [[10, "10 seconds"], [60, "1 minute"], [600, "10 minutes"], [3600, "1 hour"], [86400, "1 day"]];

/** The markers of a region, or of every region that is about the same agent. */
export function Markers({ region, regions, markers }) {
  const { operate } = useMay();
  const here = new Set(
    regions.filter(({ id, agent }) => id === region.id || (agent && agent === region.agent)).map(({ id }) => id),
  );
  const shown = markers
    .filter((marker) => here.has(marker.region))
    .sort((a, b) => a.type.localeCompare(b.type) || a.region.localeCompare(b.region));
  return html`<${Card} title="Markers" note=${region.agent ? `About ${region.agent}` : `In ${region.id}`}>
    ${shown.map((marker) =>
      html`<${Marker} key=${marker.id} ...${marker} removable=${operate && marker.type !== "danger.quarantined"} />`)}
    ${!shown.length && html`<p class="muted">None. No marker means neutral.</p>`}
    ${operate && html`<${Place} region=${region.id} />`}
  <//>`;
}

function Marker({ type, region, level, half_life, sources, payload, removable }) {
  const [act, busy] = useAction();
  const remove = () => act(() => call("DELETE", `v1/markers${query({ type, region })}`), `Removed ${type}.`);
  return html`<article class="marker" aria-label=${type}>
    <b class="clip">${type}</b><${Meter} value=${level} tone=${toneOfMarker(type)} />
    <output class="num" aria-live="off">
      ${score(level)}
    </output>
    ${removable &&
      html`<button class="quiet" disabled=${busy} aria-label="Remove ${type}" title="Remove" onClick=${remove}>
        ×
      </button>`}
    <small>
      ${region} · ${half_life ? `halves in ${duration(half_life)}` : "permanent"} · by ${sources.join(", ")}
    </small>
    ${Object.keys(payload).length > 0 && html`<code>${JSON.stringify(payload)}</code>`}
  </article>`;
}

function Place({ region }) {
  const [act, busy] = useAction();
  const submit = onForm(({ type, intensity, life, note }) => {
    const marker = {
      type,
      region,
      intensity: +intensity,
      half_life: life ? +life : null,
      payload: note ? { note } : {},
    };
    act(() => call("POST", "v1/markers", marker), `Placed ${type} in ${region}.`);
  });
  return html`<form class="item place" onSubmit=${submit}>
    <label class="field">Type<select name="type">${TYPES.map((type) => html`<option>${type}</option>`)}</select></label>
    <label class="field">Half-life<select name="life">
      <option value="">The type's own</option>
        ${HALF_LIVES.map(([seconds, name]) => html`<option value=${seconds}>${name}</option>`)}
    </select></label>
    <label class="field">
      Intensity<input name="intensity" type="number" min="0.05" max="1" step="0.05" defaultValue="0.8" required />
    </label>
    <label class="field">Note<input name="note" placeholder="Optional" /></label>
    <p class="row"><button disabled=${busy}>Place marker</button><small>in ${region}</small></p>
  </form>`;
}
