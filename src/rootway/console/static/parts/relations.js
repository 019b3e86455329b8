// Two pictures of links between missions. Each shows the largest, so that it stays readable on any roster.
import { count, plural, shorten, sum } from "../format.js";
import { link, useWidth } from "../hooks.js";
import { html, useRef } from "../ui.js";

const MOST_MISSIONS = 12;
const MOST_FLOWS = 14;
const [LABEL, GAP, BAR, FLOWS_HEIGHT] = [104, 12, 5, 150];

export function ConfusionMap({ links, across, roster }) {
  const confused = links.flatMap(({ source, target }) => [source, target]);
  const names = [...new Set([...confused, ...(roster.length <= MOST_MISSIONS ? roster : [])])]
    .slice(0, MOST_MISSIONS)
    .sort();
  const shown = links.filter(({ source, target }) => names.includes(source) && names.includes(target));
  const cell = (source, target) => {
    const found = shown.find((each) => each.source === source && each.target === target);
    return found
      ? html`<td style=${{ "--heat": found.count / links[0].count }}>
          <a href=${link("decisions", source === "general" ? { disposition: "no_match" } : { mission: source })}
            title="${source}, ${across} ${target}">${count(found.count)}</a>
        </td>`
      : html`<td class=${source === target ? "same" : null} />`;
  };
  return html`
    <div class="scroll"><table class="matrix">
      <thead>
        <tr>
          <th class="corner">${across} →<br />went to ↓</th>
          ${names.map((name) => html`<th scope="col" title=${name}><span class="clip">${name}</span></th>`)}
        </tr>
      </thead>
      <tbody>${names.map((source) => html`<tr>
        <th scope="row" title=${source}><span class="clip">${source}</span></th>
        ${names.map((target) => cell(source, target))}
      </tr>`)}</tbody>
    </table></div>
    ${shown.length < links.length &&
      html`<small>The ${names.length} most confused missions. Choose a mission to see its own.</small>`}`;
}

export function Flows({ links }) {
  const box = useRef();
  const width = useWidth(box);
  const shown = links.slice(0, MOST_FLOWS);
  const scale = FLOWS_HEIGHT / sum(shown.map((each) => each.count));
  const [left, right] = [side(shown, "source", scale), side(shown, "target", scale)];
  const [from, to] = [LABEL + BAR, width - LABEL - BAR];
  const bars = ({ nodes }, x, anchor, labelX) => nodes.map(({ name, top, size, total }) => html`
    <rect x=${x} y=${top} width=${BAR} height=${size} rx="1" />
    <text x=${labelX} y=${top + size / 2} text-anchor=${anchor}>
      ${shorten(name, 14)}<title>${name}: ${count(total)}</title>
    </text>`);
  return html`<div ref=${box}>
    ${width > 0 && html`<svg class="flows" width=${width} height=${Math.max(left.height, right.height)} role="list">
      ${shown.map((each) => html`
        <path role="listitem" stroke-width=${Math.max(1, each.count * scale)}
          d=${curve(from, left.middles.get(each), to, right.middles.get(each))}>
          <title>${each.source} to ${each.target}: ${plural(each.count, "time")}</title>
        </path>`)}
      ${bars(left, LABEL, "end", LABEL - 6)}${bars(right, to, "start", to + BAR + 6)}
    </svg>`}
    ${shown.length < links.length &&
      html`<small>The ${shown.length} largest flows. Choose a mission to see its own.</small>`}
  </div>`;
}

export const curve = (x1, y1, x2, y2) => `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;

/** Stacks one end of each link under its mission. */
function side(links, end, scale) {
  const middles = new Map();
  let y = GAP / 2;
  const nodes = [...Map.groupBy(links, (each) => each[end])].map(([name, own]) => {
    const top = y;
    for (const each of own) middles.set(each, (y += each.count * scale) - (each.count * scale) / 2);
    const node = { name, top, size: y - top, total: sum(own.map((each) => each.count)) };
    y += GAP;
    return node;
  });
  return { nodes, middles, height: y };
}
