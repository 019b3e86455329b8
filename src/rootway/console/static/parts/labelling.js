// The turns on which a label would teach the router most.
import { call } from "../api.js";
import { percent, plural } from "../format.js";
import { link, useAction, useApi } from "../hooks.js";
import { html } from "../ui.js";
import { Card, Empty, Loaded } from "./basics.js";
import { Correct } from "./correct.js";
import { judged } from "./releases.js";

export function Labelling() {
  const inbox = useApi("v1/learning/inbox?limit=6");
  const { clusters = [], rules = [] } = inbox.data ?? {};
  return html`
    <${Card} title="Worth labelling" note="A label moves the same turn at once, and similar ones after learning.">
      <${Loaded} from=${inbox}>${({ reviews, turns }) => html`
        ${reviews.map(({ decision, text, was, mission, by }) => html`
          <${Turn} key=${decision} id=${decision} text=${text} mission=${mission === "general" ? null : mission}
            options=${[was]}>
            <bdi>${by}</bdi> moved it from ${was ?? "no mission"} to <b>${mission}</b>
          <//>`)}
        ${turns.map(({ decision, text, mission, chance, options, similar }) => html`
          <${Turn} key=${decision} id=${decision} text=${text} mission=${mission} options=${options}>
            Went to <b>${mission ?? "no mission"}</b>
            , ${percent(chance)} sure${similar > 0 && `, like ${plural(similar, "other")}`}
          <//>`)}
        ${!reviews.length && !turns.length &&
          html`<${Empty} title="No turn is in doubt">Doubtful turns and users' corrections come here.<//>`}`}
      <//>
    <//>
    ${clusters.length > 0 &&
      html`<${Card} title="Perhaps a missing mission" note="Turns on one subject that no mission owns.">
      ${clusters.map(({ size, keywords, examples }) => html`<article class="item">
        <p><b>${keywords.join(", ") || "One subject"}</b> <span class="muted">${plural(size, "turn")}</span></p>
        <ul class="muted">${examples.slice(0, 4).map((text) => html`<li><bdi class="clip">${text}</bdi></li>`)}</ul>
      </article>`)}
    <//>`}
    ${rules.length > 0 &&
      html`<${Card} title="Proposed rules"
        note="Judging one makes a candidate, which changes nothing until it is activated.">
      ${rules.map((rule) => html`<${Rule} key=${rule.id} ...${rule} />`)}
    <//>`}`;
}

const Turn = ({ id, text, mission, options, children }) => html`<article class="item">
  <a class="said" dir="auto" href=${link("decisions", { id })}>${text ?? "The text is no longer kept."}</a>
  <p class="muted">${children}</p>
  <${Correct} id=${id} mission=${mission} options=${options} />
</article>`;

function Rule({ id, phrase, mission }) {
  const [act, busy] = useAction();
  return html`<article class="item"><p class="row">
    <q>${phrase}</q> goes to <b>${mission}</b>
    <button disabled=${busy} onClick=${() => act(() => call("POST", "v1/learning/candidates", { rule: id }), judged)}>
      Judge
    </button>
  </p></article>`;
}
