import { onForm, Problem } from "../parts/basics.js";
import { html } from "../ui.js";

export function SignIn({ problem, onKey }) {
  return html`<main class="sign-in">
    <form class="card" onSubmit=${onForm(({ key }) => onKey(key))}>
      <h1 class="brand"><img src="icon.svg" alt="" />rootway</h1>
      <label class="field">
        API key<input name="key" type="password" autocomplete="current-password" required autofocus />
      </label>
      ${problem && html`<${Problem} message=${problem} />`}
      <button class="primary">Sign in</button>
      <p class="muted">
        The operator's key is <code>ROOTWAY_API_KEY</code>, or else the one that the server printed when it first
        started. <code>rootway keys</code> makes others.
      </p>
    </form>
  </main>`;
}
