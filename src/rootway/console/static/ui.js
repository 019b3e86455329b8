// Markup is written as html`…` templates. Whatever goes into one is shown as text, never parsed.
// As in JSX, a line break beside a tag or a value counts as nothing: write ${" "} where a space is meant.
import { h } from "preact";
import htm from "./vendor/htm/htm.mjs";

export const html = htm.bind(h);
export { createContext, render } from "preact";
export * from "./vendor/preact/hooks.mjs";
