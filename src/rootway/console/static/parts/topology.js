// Missions, capabilities and teams on the left, their agents on the right, and a line wherever an agent works.
import { score, shorten, sum } from "../format.js";
import { useWidth } from "../hooks.js";
import { html, useRef, useState } from "../ui.js";
import { Dot, Empty } from "./basics.js";
import { curve } from "./relations.js";

/** In the order in which one colour wins over another. */
export const LAYERS = {
  danger: { label: "Danger", tone: "bad", types: /^danger\./ },
  strain: { label: "Strain", tone: "warn", types: /^resource\.(depleted|contested)$|^quality\.low$/ },
  quality: { label: "Quality", tone: "good", types: /^quality\.high$/ },
  activity: { label: "Activity", tone: "info", types: /^path\./ },
};

const [ROW, NODE, PAD, MOST_ROWS] = [62, 48, 10, 24];
const NOTICEABLE = 0.2;

export const toneOfMarker = (type) => Object.values(LAYERS).find(({ types }) => types.test(type))?.tone ?? "plain";

export function Topology({ regions, agents, markers, layer, chosen, to }) {
  const box = useRef();
  const width = useWidth(box);
  const [sought, setSought] = useState("");
  const all = groupsOf(regions, markers);
  const groups = all
    .filter(({ name, members }) => `${name} ${members}`.toLowerCase().includes(sought.toLowerCase()))
    .slice(0, MOST_ROWS);
  const names = new Set([
    ...groups.flatMap(({ members }) => members),
    ...(groups.length === all.length ? agents.map(({ name }) => name) : []),
  ]);
  const workers = [...names].flatMap((name) => agents.find((agent) => agent.name === name) ?? []);
  const height = ROW * Math.max(groups.length, workers.length);
  const size = Math.min(190, width * 0.38);
  const middle = (list, at) => ((at + 0.5) * height) / list.length;
  const placed = Map.groupBy(markers, ({ region }) => region);
  const heatOf = (ids) => heat(ids.flatMap((id) => placed.get(id) ?? []), layer);

  const strand = (group, row, name) => {
    const at = workers.findIndex((agent) => agent.name === name);
    if (at < 0) return null;
    const skill = workers[at].skills.find(({ capability }) => group.regions.includes(`capability/${capability}`));
    const { tone, level } = heatOf([skill?.region]);
    const d = curve(size, middle(groups, row), width - size, middle(workers, at));
    return html`<a href=${to(skill?.region ?? group.id)} class="strand ${tone}" style=${{ "--heat": level }}
      aria-current=${skill?.region === chosen.id}>
      <title>${name} in ${group.name}${skill && `: weight ${score(skill.weight)}, ${skill.band}`}</title>
      <path class="reach" d=${d} /><path d=${d} stroke-width=${1.5 + 2.5 * Math.log2(1 + (skill?.weight ?? 0))} />
    </a>`;
  };

  return html`<div ref=${box} class="topology">
    ${all.length > MOST_ROWS &&
      html`<input type="search" aria-label="Find a region or an agent"
        onInput=${(event) => setSought(event.target.value)}
        placeholder="Showing ${MOST_ROWS} of ${all.length}, those with warnings first. Find a region or an agent" />`}
    ${!all.length && !agents.length &&
      html`<${Empty} title="No agents">
        Give a mission <code>agents:</code> in rootway.yaml, and their work will show here.
      <//>`}
    ${width > 0 && html`<svg width=${width} height=${height}>
      ${groups.flatMap((group, row) => group.members.map((name) => strand(group, row, name)))}
      ${groups.map((group, at) =>
        html`<${Node} key=${group.id} x=${0} y=${middle(groups, at)} size=${size} name=${group.name}
          note=${group.stressed ? "stressed" : group.kind}
          href=${to(group.id)} chosen=${group.regions.includes(chosen.id)} ...${heatOf(group.regions)} />`)}
      ${workers.map(({ name, standing, skills, trust }, at) =>
        html`<${Node} key="agent/${name}" x=${width - size} y=${middle(workers, at)} size=${size} name=${name}
          note=${standing === "active" ? `trust ${score(trust)}` : standing} href=${to(`agent/${name}`)}
          chosen=${chosen.agent === name} ...${heatOf([`agent/${name}`, ...skills.map(({ region }) => region)])} />`)}
    </svg>`}
    <p class="legend">
      ${Object.values(LAYERS).map(({ label, tone }) => html`<${Dot} tone=${tone}>${label.toLowerCase()}<//>`)}
      <a href=${to("workspace")}>The workspace's own markers</a>
    </p>
  </div>`;
}

function Node({ x, y, size, name, note, href, chosen, tone, level, levels }) {
  const slot = (size - 2 * PAD + 3) / levels.length;
  const reading = levels.map((each) => `${each.label.toLowerCase()} ${score(each.level)}`).join(", ");
  return html`<a href=${href} class="node ${tone}" style=${{ "--heat": level }} aria-current=${chosen}
    aria-label="${name}, ${note}">
    <title>${name}: ${reading}</title>
    <g transform="translate(${x} ${y - NODE / 2})">
      <rect class="face" x="1" width=${size - 2} height=${NODE} rx="7" />
      <text x=${PAD} y="18">${shorten(name, size > 150 ? 13 : 15)}</text>
      ${size > 150 && html`<text class="note" x=${size - PAD} y="18" text-anchor="end">${note}</text>`}
      ${levels.map((each, at) => html`
        <rect class="slot" x=${PAD + at * slot} y="33" width=${slot - 3} height="5" rx="2" />
        <rect class="level ${each.tone}" x=${PAD + at * slot} y="33" width=${each.level * (slot - 3)} height="5"
          rx="2" />`)}
    </g>
  </a>`;
}

/** The strongest marker of each layer, and the colour that stands for them all. */
function heat(markers, layer) {
  const levels = Object.entries(LAYERS).map(([id, look]) => ({
    id,
    ...look,
    level: Math.max(0, ...markers.filter(({ type }) => look.types.test(type)).map(({ level }) => level)),
  }));
  const { tone, level } =
    levels.find(({ id, level }) => id === layer || (layer === "all" && level >= NOTICEABLE)) ?? levels.at(-1);
  return { tone, level, levels };
}

/** A mission and the capability of its name are drawn as one. Regions with neither agents nor markers are left out. */
function groupsOf(regions, markers) {
  const marked = new Set(markers.map(({ region }) => region));
  const warned = new Set(markers.filter(({ type }) => LAYERS.danger.types.test(type)).map(({ region }) => region));
  const troubled = new Set(regions.filter(({ id }) => warned.has(id)).map(({ agent }) => agent));
  const groups = Map.groupBy(
    regions.filter(({ kind }) => kind !== "workspace" && kind !== "agent"),
    ({ id }) => id.replace(/^capability/, "mission"),
  );
  const drawn = [...groups.values()]
    .map((same) => ({
      ...same[0],
      name: same[0].id.slice(same[0].kind.length + 1),
      members: same.at(-1).members,
      stressed: same.some((each) => each.stressed),
      regions: same.map(({ id }) => id),
    }))
    .filter(({ members, regions }) => members.length || regions.some((id) => marked.has(id)));
  const warnings = ({ members, regions }) =>
    sum([...members.map((name) => troubled.has(name)), ...regions.map((id) => warned.has(id))]);
  return drawn.length > MOST_ROWS ? drawn.toSorted((a, b) => warnings(b) - warnings(a)) : drawn;
}
