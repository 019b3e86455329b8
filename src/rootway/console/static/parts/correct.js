import { call, path } from "../api.js";
import { useAction, useApi } from "../hooks.js";
import { html, useState } from "../ui.js";
import { onForm } from "./basics.js";

/** One click says where a turn belonged. `mission` is where it went, and `options` are the likely others. */
export function Correct({ id, mission, options }) {
  const [act, busy] = useAction();
  const [wanted, setWanted] = useState(false);
  const missions = useApi(wanted ? "v1/missions" : null).data?.missions;
  const label = (target) => act(
    () => call("POST", path`v1/decisions/${id}/correction`, { mission: target }),
    target === mission ? "Confirmed." : `Corrected to ${target ?? "no mission"}. Nothing was run again.`,
  );
  const others = [...new Set([...options, null])].filter((name) => name !== mission && name !== "general");
  return html`<fieldset class="row correct" disabled=${busy} aria-label="Label this turn">
    <button onClick=${() => label(mission)}>${mission ? "Confirm" : "Belongs nowhere"}</button>
    <span class="muted">move to</span>
    ${others.map((name) =>
      html`<button class="clip name" onClick=${() => label(name)}>${name ?? "no mission"}</button>`)}
    ${missions
      ? html`<form class="row" onSubmit=${onForm((fields) => label(fields.mission))}>
          <select name="mission" aria-label="Another mission">
            ${missions.map(({ name }) => html`<option value=${name}>${name}</option>`)}
          </select>
          <button>Move</button>
        </form>`
      : html`<button onClick=${() => setWanted(true)}>other…</button>`}
  </fieldset>`;
}
