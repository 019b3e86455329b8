import { call, path } from "../api.js";
import { useAction, useApi, useKept, useMay } from "../hooks.js";
import { RUNGS } from "../terms.js";
import { html, useLayoutEffect, useRef, useState } from "../ui.js";
import { Badge, Choice, Disposition, Empty, Prose } from "./basics.js";
import { DecisionPanel } from "./decision.js";

const MODES = [["run", "Do the work"], ["route", "Route only"]];

const newThread = () => ({
  thread: `playground-${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`,
  turns: [],
});

export function Conversation() {
  const [{ thread, turns }, setChat] = useKept("conversation", newThread);
  const [mode, setMode] = useKept("mode", () => "run");
  const [chosen, setChosen] = useState(null);
  const [pending, setPending] = useState(null);
  const [act, busy] = useAction();
  const [log, box] = [useRef(), useRef()];
  useLayoutEffect(() => {
    log.current.scrollTop = log.current.scrollHeight;
  }, [turns, pending, busy]);

  const send = (text) =>
    text.trim() &&
    act(async () => {
      setPending(text);
      const answer = await call("POST", `v1/${mode}`, { text, thread }).finally(() => setPending(null));
      setChat({
        thread,
        turns: [...turns, { said: text, ...(mode === "run" ? answer : { decision: answer, text: answer.message }) }],
      });
      setChosen(null);
      if (box.current?.value === text) box.current.value = "";
    });
  const submit = (event) => {
    event.preventDefault();
    send(box.current.value);
  };
  // An example is only put in the box: one click must not set off real work.
  const offer = (text) => Object.assign(box.current, { value: text }).focus();
  const restart = () => {
    setChat(newThread());
    setChosen(null);
  };
  const shown = chosen ?? turns.at(-1)?.decision.id;

  return html`<div class="split open">
    <section class="card chat" aria-label="Conversation">
      <header>
        <${Choice} label="What to do with a turn" options=${MODES} value=${mode} onChange=${setMode} />
        <button disabled=${busy} onClick=${restart}>New thread</button>
      </header>
      <div class="log" role="log" ref=${log}>
        ${!turns.length && !pending && html`<${Starters} offer=${offer} />`}
        ${turns.map((turn, at) =>
          html`<${Exchange} ...${turn} shown=${shown} show=${setChosen}
            send=${at === turns.length - 1 && !busy && send} />`)}
        ${pending && html`<p class="mine" dir="auto">${pending}</p><p class="faint">Working…</p>`}
      </div>
      <form class="row" onSubmit=${submit}>
        <textarea class="grow" ref=${box} rows="1" aria-label="Your turn" placeholder="Say something, or /why"
          onKeyDown=${(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event)} />
        <button class="primary" disabled=${busy}>Send</button>
      </form>
      <small>
        ${mode === "run"
          ? "These are real turns: agents and models do the work."
          : "These turns are recorded, but nothing is dispatched."}
      </small>
    </section>
    ${shown
      ? html`<${DecisionPanel} key=${shown} id=${shown} withText=${false} />`
      : html`<div class="card">
        <${Empty} title="The decision appears here">Its evidence, what governance said, and who did the work.<//>
      </div>`}
  </div>`;
}

const Exchange = ({ said, text, decision, status, agent, model, approval, shown, show, send }) => html`
  <p class="mine" dir="auto">${said}</p>
  <div class="theirs">
    <button class="row" aria-pressed=${decision.id === shown} title="Show this decision"
      onClick=${() => show(decision.id)}>
      <b>${decision.mission}</b><${Disposition} of=${decision} />
      ${status && status !== "completed" && status !== "not_run" && html`<${Badge} term=${status} />`}
      <small>${[RUNGS[decision.rung].label, agent ?? model].filter(Boolean).join(" · ")}</small>
    </button>
    ${text && html`<p dir="auto">
      ${approval ? html`<${Held} text=${text} />` : status === "failed" ? html`<${Prose} text=${text} />` : text}
    </p>`}
    ${send && approval && html`<div class="row">
      <button class="primary" onClick=${() => send(`/approve ${approval}`)}>Approve</button>
      <button onClick=${() => send(`/deny ${approval}`)}>Deny</button>
    </div>`}
  </div>`;

/** Only the last line is the router's own. Above it stands the request, which must be shown exactly. */
function Held({ text }) {
  const cut = text.lastIndexOf("\n") + 1;
  return html`${text.slice(0, cut)}<${Prose} text=${text.slice(cut)} />`;
}

function Starters({ offer }) {
  const { operate } = useMay();
  const missions = useApi(operate ? "v1/missions" : null).data?.missions.slice(0, 4) ?? [];
  return html`<div class="empty starters">
    <strong>Say what a user would say</strong>
    <p>Change the subject, name a mission with <code>@</code>, or correct a route with <code>/wrong NAME</code>.</p>
    ${missions.map(({ name }) => html`<${Starter} mission=${name} offer=${offer} />`)}
  </div>`;
}

function Starter({ mission, offer }) {
  const text = useApi(path`v1/missions/${mission}/examples`).data?.examples[0];
  return text && html`<button class="clip" onClick=${() => offer(text)}>${text}</button>`;
}
