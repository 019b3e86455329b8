import { call, hasSession, signIn } from "./api.js";
import { Caller, link, useEvent } from "./hooks.js";
import { SignIn } from "./pages/sign-in.js";
import { Shell } from "./parts/shell.js";
import { html, render, useLayoutEffect, useState } from "./ui.js";

const whoAmI = () => call("GET", "v1/me");

/** A link may carry a key. It never replaces a session, or a stranger's link could switch whose console this is. */
async function resume() {
  const { key, ...params } = Object.fromEntries(
    new URLSearchParams(location.hash.startsWith("#key=") ? location.hash.slice(1) : ""),
  );
  if (key) location.replace(link("", params));
  const known =
    hasSession() && (await whoAmI().catch((error) => (error.status === 401 ? null : Promise.reject(error))));
  return known || (key ? signIn(key).then(whoAmI) : null);
}

function App() {
  const [{ caller, problem }, setState] = useState({});
  const settle = (finding) =>
    finding.then((caller) => setState({ caller }), (error) => setState({ caller: null, problem: error.message }));
  useLayoutEffect(() => void settle(resume()), []);
  useEvent(window, "hashchange", () => location.hash.startsWith("#key=") && settle(resume()));
  useEvent(
    window,
    "signedout",
    () => caller && setState({ caller: null, problem: hasSession() && "Your session has ended." }),
  );
  if (caller === undefined) return null;
  if (caller === null) return html`<${SignIn} problem=${problem} onKey=${(key) => settle(signIn(key).then(whoAmI))} />`;
  return html`<${Caller.Provider} value=${caller}><${Shell} /><//>`;
}

document.documentElement.dataset.theme = localStorage.getItem("rootway-theme") ?? "";
render(html`<${App} />`, document.getElementById("app"));
