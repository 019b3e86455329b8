import { call } from "../api.js";
import { count, plural } from "../format.js";
import { link, useApi, useExcerpts, useKept } from "../hooks.js";
import { html, useState } from "../ui.js";
import { Badge, Card, Choice, Disposition, Empty, Excerpt, Loaded, Problem } from "./basics.js";

const SIZES = [200, 1000, 5000].map((size) => [size, count(size)]);
const SHOWN = 100;

export function ConfigTrial() {
  const file = useApi("v1/config");
  const [edited, setEdited] = useKept("config", () => null);
  const [size, setSize] = useState(SIZES[0][0]);
  const [{ busy, result, problem }, setTrial] = useState({});
  const attempt = (config) => {
    setTrial({ busy: true });
    compare(config, size).then((result) => setTrial({ result }), (error) => setTrial({ problem: error.message }));
  };
  return html`<div class="grid columns">
    <${Card} title="rootway.yaml" note="A copy. Nothing here is saved or put into service."
      aside=${html`<button disabled=${edited === null} onClick=${() => setEdited(null)}>Undo edits</button>`}>
      <${Loaded} from=${file}>${({ config }) => html`
        <textarea class="code editor" aria-label="Config" wrap="off" spellcheck=${false} value=${edited ?? config}
          onInput=${(event) => setEdited(event.target.value)} />
        <div class="row">
          <button class="primary" disabled=${busy} onClick=${() => attempt(edited ?? config)}>
            ${busy ? "Replaying…" : "Try against history"}
          </button>
          <span class="muted">of the last</span>
          <${Choice} label="Turns to replay" options=${SIZES} value=${size} onChange=${setSize} />
        </div>`}
      <//>
    <//>
    <${Card} title="What would change">
      ${problem && html`<${Problem} message=${problem} />`}
      ${result && html`<${Changes} ...${result} />`}
      ${!problem && !result &&
        html`<${Empty} title=${busy ? "Replaying…" : "Edit, then try"}>
          Past turns are routed again under your edit. No work is dispatched.
        <//>`}
    <//>
  </div>`;
}

async function compare(config, size) {
  const { decisions, next } = await call("GET", `v1/decisions?limit=${size}`);
  return call("POST", "v1/compare", { config, since: next && Date.parse(decisions.at(-1).at) / 1000 });
}

function Changes({ replayed, different, skipped, fixed, broken, changes }) {
  const shown = changes.slice(0, SHOWN);
  const excerpt = useExcerpts(shown.map(({ decision }) => decision));
  return html`
    <p class="headline"><b>${count(different)}</b> of ${plural(replayed, "turn")} would go differently</p>
    <p class="muted">
      Of those that a person has labelled, ${count(fixed)} would be fixed and ${count(broken)} broken.
      ${skipped > 0 && ` ${count(skipped)} were skipped, because their text is gone.`}
    </p>
    ${shown.map(({ decision, before, after, label }) => html`<article class="item">
      <a class="said" href=${link("decisions", { id: decision })}><${Excerpt} text=${excerpt(decision)} /></a>
      <p><${Route} ...${before} /> → <${Route} ...${after} /> ${label && html`<${Badge} term=${label} />`}</p>
    </article>`)}
    ${different > shown.length && html`<p class="muted">And ${count(different - shown.length)} more.</p>`}`;
}

const Route = ({ mission, disposition, data }) => html`
  <b>${mission}</b> <${Disposition} of=${{ disposition }} /> ${data !== "any" && html`<${Badge} term=${data} />`}`;
