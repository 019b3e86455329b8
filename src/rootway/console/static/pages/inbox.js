import { call, path } from "../api.js";
import { count, moment, plural, shorten, words } from "../format.js";
import { link, useAction, useApi, useExcerpts, useMay } from "../hooks.js";
import { Card, Empty, Header, Loaded } from "../parts/basics.js";
import { Quote } from "../parts/decision.js";
import { Labelling } from "../parts/labelling.js";
import { Artifacts, Handover } from "../parts/releases.js";
import { html } from "../ui.js";

const SHOWN = 25;
// Characters that could make a request look like another: controls, and those that hide or reorder text.
const DISGUISES = /[\0-\b\v\f\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

/** The work that stands still until a person acts. */
export function useWaiting() {
  const may = useMay();
  const approvals = useApi(may.judge ? "v1/approvals" : null, 4);
  const receipts = useApi(may.operate ? "v1/receipts" : null, 4);
  return {
    approvals,
    receipts,
    total: (approvals.data?.approvals.length ?? 0) + (receipts.data?.receipts.length ?? 0),
  };
}

export function Inbox({ waiting }) {
  const may = useMay();
  return html`
    <${Header} title="Inbox" about="What only a person can decide. Everything else goes ahead by itself." />
    <div class="grid columns">
      <div>
        <${Approvals} from=${waiting.approvals} />
        ${may.operate && html`<${Unknowns} from=${waiting.receipts} /><${Artifacts} /><${Handover} />`}
      </div>
      ${may.operate && may.text && html`<div><${Labelling} /></div>`}
    </div>`;
}

/** Oldest first, so that a new request never slides in under the pointer. */
function Approvals({ from }) {
  return html`<${Card} title="Approvals" note="Approving runs exactly this request, once.">
    <${Loaded} from=${from}>${({ approvals }) => html`
      ${approvals.toSorted((a, b) => a.at.localeCompare(b.at)).slice(0, SHOWN).map((each) =>
        html`<${Approval} key=${each.id} ...${each} />`)}
      ${approvals.length > SHOWN &&
        html`<p class="muted">${count(approvals.length - SHOWN)} newer ones follow as these are decided.</p>`}
      ${!approvals.length &&
        html`<${Empty} title="Nothing waits for approval">
          A mission with <code>access: approval</code> holds its requests here.
        <//>`}`}
    <//>
  <//>`;
}

const approved = ({ status, text }) => `Approved: ${words(status)}. ${shorten(text, 200)}`;

function Approval({ id, code, mission, tool, principal, user, expires, request }) {
  const [act, busy] = useAction();
  // The second half of a double click would land on the request that has moved up.
  const decide = (verb, done) => (click) =>
    click.detail < 2 && act(() => call("POST", path`v1/approvals/${id}/${verb}`), done);
  const shown = request?.replace(
    DISGUISES,
    (mark) => `‹U+${mark.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}›`,
  );
  return html`<article class="item">
    <p><b>${mission}</b> ${tool && html`<code>${tool}</code> `}<span class="muted">
      for <bdi>${user ?? principal}</bdi> · code ${code} · expires ${moment(expires)}
    </span></p>
    ${request === null
      ? html`<p class="faint">The request cannot be shown to this key.</p>`
      : html`<${Quote} name="The exact request, ${plural([...request].length, "character")}" text=${shown} />`}
    <fieldset class="row" disabled=${busy}>
      <button class="primary" onClick=${decide("approve", approved)}>Approve</button>
      <button onClick=${decide("deny", "Denied. Nothing was run.")}>Deny</button>
      <a href=${link("decisions", { id })}>Why</a>
    </fieldset>
  </article>`;
}

function Unknowns({ from }) {
  const receipts = from.data?.receipts.filter(({ decision }) => decision).toReversed().slice(0, SHOWN) ?? [];
  const excerpt = useExcerpts(receipts.map(({ decision }) => decision));
  const [act, busy] = useAction();
  const settle = (id, state) =>
    act(() => call("POST", path`v1/decisions/${id}/settle`, { state }), `Settled as ${state}.`);
  return html`<${Card} title="Unknown outcomes"
    note="The work was sent and no answer came. It is never retried: find out what happened.">
    <${Loaded} from=${from}>${() => receipts.length
      ? receipts.map(({ decision, mission, targets, at }) => html`<article class="item" key=${decision}>
          <p><b>${mission}</b> <span class="muted">sent to ${targets} at ${moment(at)}</span></p>
          ${excerpt(decision) && html`<${Quote} name="Request" text=${excerpt(decision)} />`}
          <fieldset class="row" disabled=${busy}>
            <button onClick=${() => settle(decision, "confirmed")}>It was done</button>
            <button onClick=${() => settle(decision, "failed")}>It was not done</button>
            <a href=${link("decisions", { id: decision })}>Why</a>
          </fieldset>
        </article>`)
      : html`<${Empty} title="Every outcome is known" />`}
    <//>
  <//>`;
}
