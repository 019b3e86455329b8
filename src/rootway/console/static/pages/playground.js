import { useMay } from "../hooks.js";
import { Choice, Header } from "../parts/basics.js";
import { ConfigTrial } from "../parts/config-trial.js";
import { Conversation } from "../parts/conversation.js";
import { html } from "../ui.js";

export function Playground({ route }) {
  const { operate } = useMay();
  const tab = operate && route.params.tab === "config" ? "config" : "chat";
  return html`
    <${Header} title="Playground" about="Talk to the router and watch it decide, or try an edit before you make it.">
      ${operate &&
        html`<${Choice} label="Mode" options=${[["chat", "Conversation"], ["config", "Config edit"]]} value=${tab}
          onChange=${(tab) => route.go({ tab })} />`}
    <//>
    <${tab === "chat" ? Conversation : ConfigTrial} />`;
}
