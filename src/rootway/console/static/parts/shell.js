import { signOut } from "../api.js";
import { Caller, link, useAction, useEvent, useMay, useRoute } from "../hooks.js";
import { Decisions } from "../pages/decisions.js";
import { Inbox, useWaiting } from "../pages/inbox.js";
import { Loom } from "../pages/loom.js";
import { Missions } from "../pages/missions.js";
import { Overview } from "../pages/overview.js";
import { Playground } from "../pages/playground.js";
import { html, useContext, useEffect, useErrorBoundary, useRef, useState } from "../ui.js";
import { Empty, Icon, isShortcut, Problem } from "./basics.js";

const PAGES = [
  { id: "overview", title: "Overview", view: Overview, needs: "monitor", icon: "M3 13V8M8 13V3M13 13V6" },
  { id: "decisions", title: "Decisions", view: Decisions, icon: "M2 4h12M2 8h12M2 12h8" },
  { id: "inbox", title: "Inbox", view: Inbox, needs: "judge", icon: "M2 9l2-6h8l2 6v4H2zM2 9h4a2 2 0 004 0h4" },
  { id: "playground", title: "Playground", view: Playground, needs: "judge", icon: "M2 3h12v8H7l-3 3v-3H2z" },
  { id: "missions", title: "Missions", view: Missions, icon: "M4 14V2h9l-2 3 2 3H4" },
  { id: "loom", title: "Loom", view: Loom, needs: "monitor", icon: "M2 8c6 0 6-5 12-5M2 8h12M2 8c6 0 6 5 12 5" },
];
const THEME = "M8 2a6 6 0 100 12A6 6 0 008 2zM8 2v12M8 5l4-1M8 8l5.5-1.5M8 11l5.5-1.5";
const LEAVE = "M6 2H3v12h3M7 8h7M11 5l3 3-3 3";

export function Shell() {
  const [may, route, caller, main] = [useMay(), useRoute(), useContext(Caller), useRef()];
  const [act] = useAction();
  const waiting = useWaiting();
  const pages = PAGES.filter((page) => !page.needs || may[page.needs]);
  const page = route.page ? PAGES.find(({ id }) => id === route.page) : pages[0];
  useEffect(() => {
    document.title = `${page?.title ?? "Not found"} · rootway`;
    main.current.scrollTop = 0;
  }, [page]);
  useEvent(document, "keydown", (event) => {
    const wanted = isShortcut(event) && pages[event.key - 1];
    if (wanted) location.hash = link(wanted.id);
  });
  return html`<div class="shell">
    <button class="skip" onClick=${() => main.current.focus()}>Skip to the page</button>
    <a class="brand" href=${link("")}><img src="icon.svg" alt="" />rootway</a>
    <nav aria-label="Pages">
      ${pages.map((each, index) => html`
        <a href=${link(each.id)} aria-current=${each === page ? "page" : null} aria-keyshortcuts=${index + 1}>
          <${Icon} path=${each.icon} /><span>${each.title}</span>
          ${each.id === "inbox" && waiting.total > 0
            ? html`<b class="counter">${waiting.total}</b>`
            : html`<kbd aria-hidden="true">${index + 1}</kbd>`}
        </a>`)}
    </nav>
    <footer>
      <span class="who clip">${caller.name}<small>${caller.role} key${caller.text ? "" : ", no text"}</small></span>
      <button class="quiet" title="Switch theme" aria-label="Switch theme" onClick=${switchTheme}>
        <${Icon} path=${THEME} />
      </button>
      <button class="quiet" title="Sign out" aria-label="Sign out" onClick=${() => act(signOut)}>
        <${Icon} path=${LEAVE} />
      </button>
    </footer>
    <main ref=${main} tabindex="-1">
      ${pages.includes(page)
        ? html`<${Guard} key=${page.id}><${page.view} route=${route} waiting=${waiting} /><//>`
        : html`<${Empty} title=${page ? `${page.title} is not open to this key` : "There is no such page"}>
            <a href=${link("")}>Go to ${pages[0].title}</a>
          <//>`}
    </main>
    <${Notice} />
  </div>`;
}

function Guard({ children }) {
  const [error, retry] = useErrorBoundary((error) => reportError(error));
  return error
    ? html`<${Problem} message="This page could not be drawn: ${error.message}" retry=${retry} />`
    : children;
}

function Notice() {
  const [notice, setNotice] = useState(null);
  useEvent(window, "notice", (event) => setNotice(event.detail));
  useEffect(() => {
    const timer = setTimeout(setNotice, notice?.failed ? 12000 : 5000, null);
    return () => clearTimeout(timer);
  }, [notice]);
  return html`<div role="status" class="notices">
    ${notice && html`<p class=${notice.failed ? "bad" : "good"}>${notice.text}</p>`}
  </div>`;
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("rootway-theme", (dataset.theme = dark ? "light" : "dark"));
  dispatchEvent(new Event("themed"));
}
