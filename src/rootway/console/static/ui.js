// Markup is written as html`…` templates. Whatever goes into one is shown as text, never parsed.
import { h } from "preact";
import htm from "./vendor/htm/htm.mjs";

export const html = htm.bind(h);
export { createContext, render } from "preact";
export * from "./vendor/preact/hooks.mjs";
