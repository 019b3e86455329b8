import { call, path, query } from "../api.js";
import { count, percent, plural, words } from "../format.js";
import { link, useAction, useApi, useEvent, useMay } from "../hooks.js";
import {
  Badge,
  Card,
  CatchingUp,
  Choice,
  Empty,
  Facts,
  Header,
  isShortcut,
  Loaded,
  Meter,
  Windows,
} from "../parts/basics.js";
import { ConfusionMap, Flows } from "../parts/relations.js";
import { html, useState } from "../ui.js";

const KINDS = [["corrections", "Corrections"], ["close_calls", "Close calls"]];
const GATES = [["open", "No gate"], ["approval", "Hold for approval"], ["blocked", "Block"]];
const EXAMPLES_SHOWN = 200;

export function Missions({ route }) {
  const { monitor } = useMay();
  const { window, name } = route.params;
  const roster = useApi("v1/missions");
  const figures = useApi(monitor ? `v1/statistics${query({ window })}` : null, 10).data;
  const relations = useApi(monitor ? `v1/statistics/missions${query({ window, mission: name })}` : null, 10);
  const chosen = roster.data?.missions.find((mission) => mission.name === name);
  useEvent(document, "keydown", (event) => event.key === "Escape" && isShortcut(event) && route.go({ name: null }));
  return html`
    <${Header} title="Missions"
      about="What each mission owns, which get mixed up, and how conversations move between them.">
      ${monitor && html`<${Windows} route=${route} period=${figures?.period} />`}
    <//>
    ${figures && html`<${CatchingUp} period=${figures.period} />`}
    <div class="grid columns missions ${chosen ? "chosen" : ""}">
      <div>
        <${Loaded} from=${roster}>
          ${({ missions }) => html`<${Roster} missions=${missions} traffic=${figures?.missions} route=${route} />`}
        <//>
      </div>
      <div>
        ${chosen && html`<${Mission} key=${name} ...${chosen} close=${route.to({ name: null })} />`}
        ${monitor &&
          html`<${Loaded} from=${relations}>
            ${(data) => html`<${Relations} ...${data} roster=${roster.data?.missions ?? []} />`}
          <//>`}
      </div>
    </div>`;
}

function Roster({ missions, traffic, route }) {
  const [sought, setSought] = useState("");
  const byName = new Map(traffic?.map((each) => [each.mission, each]));
  const found = missions.filter(({ name, description, aliases }) =>
    `${name} ${aliases} ${description}`.toLowerCase().includes(sought.toLowerCase()),
  );
  return html`<div class="card list roster">
    <input type="search" aria-label="Find a mission" placeholder="Find among ${plural(missions.length, "mission")}"
      onInput=${(event) => setSought(event.target.value)} />
    <div>${found.map((mission) => {
      const { decisions = 0, corrected = 0 } = byName.get(mission.name) ?? {};
      return html`<a key=${mission.name} href=${route.to({ name: mission.name })}
        aria-current=${mission.name === route.params.name}>
        <span class="clip"><b>${mission.name}</b> <${Terms} ...${mission} /></span>
        <span class="num">${traffic && plural(decisions, "turn")}</span>
        <span class="clip muted">${mission.description}</span>
        ${traffic &&
          html`<span title="${percent(corrected, decisions)} corrected">
            <${Meter} value=${decisions / (traffic[0]?.decisions ?? 1)} />
          </span>`}
      </a>`;
    })}</div>
    ${!found.length && html`<${Empty} title="No mission matches" />`}
  </div>`;
}

const Terms = ({ access, gate, data, directed_only }) => html`
  ${access !== "open" && html`<${Badge} term=${access} /> `}
  ${gate && html`<${Badge} term=${gate}>gate: ${gate}<//> `}
  ${data !== "any" && html`<${Badge} term=${data} /> `}
  ${directed_only && html`<${Badge} term="directed_only" />`}`;

function Mission({ name, description, aliases, access, gate, data, needs, agents, close }) {
  const { operate } = useMay();
  const examples = useApi(operate ? path`v1/missions/${name}/examples` : null);
  const [act, busy] = useAction();
  const setGate = (access) =>
    act(() => call("PUT", path`v1/missions/${name}/gate`, { access }), "The gate is set on every server.");
  return html`<${Card} title=${name} note=${description}
    aside=${html`<div class="row">
      <a class="button" href=${link("decisions", { mission: name })}>Decisions</a>
      <a class="button" href=${close}>Close</a>
    </div>`}>
    <${Facts} rows=${[
      ["Also called", aliases.join(", ")],
      ["Terms", `access ${access}, data ${words(data)}, needs ${needs}`],
      ["Agents", agents.join(", ") || "none"],
      ["Gate",
        operate && html`<${Choice} label="Gate" options=${GATES} value=${gate ?? "open"} onChange=${setGate}
          disabled=${busy} />`],
      ["Examples", operate && html`<${Loaded} from=${examples}>${({ examples }) => html`<ul class="examples">
        ${examples.slice(0, EXAMPLES_SHOWN).map((text) => html`<li dir="auto">${text}</li>`)}
        ${examples.length > EXAMPLES_SHOWN &&
          html`<li class="muted">and ${count(examples.length - EXAMPLES_SHOWN)} more</li>`}
        ${!examples.length && html`<li class="muted">None. A few examples route better than a description alone.</li>`}
      </ul>`}<//>`],
    ]} />
  <//>`;
}

function Relations(relations) {
  const [picked, setKind] = useState(null);
  const kind = picked ?? (relations.corrections.length ? "corrections" : "close_calls");
  const [across, none] =
    kind === "corrections" ? ["belonged to", "No turn was corrected"] : ["runner-up", "No close calls"];
  return html`
    <${Card} title="Confusion map" note="Where two missions meet, give them examples that tell them apart."
      aside=${html`<${Choice} label="Kind of confusion" options=${KINDS} value=${kind} onChange=${setKind} />`}>
      ${relations[kind].length
        ? html`<${ConfusionMap} links=${relations[kind]} across=${across}
          roster=${relations.roster.map(({ name }) => name)} />`
        : html`<${Empty} title="${none} in this period" />`}
    <//>
    <${Card} title="Traffic between missions" note="Threads that changed their mission, from left to right.">
      ${relations.moves.length
        ? html`<${Flows} links=${relations.moves} />`
        : html`<${Empty} title="No thread moved in this period" />`}
    <//>`;
}
