import { call, query } from "./api.js";
import { createContext, useContext, useEffect, useLayoutEffect, useRef, useState } from "./ui.js";

export const Caller = createContext(null);

/** What the key may do, so that pages offer only that. The server checks every request for itself. */
export function useMay() {
  const { role, user, text } = useContext(Caller);
  const operate = role === "operator" && user === null;
  return { operate, text, monitor: operate || role === "metrics", judge: role === "operator" || role === "user" };
}

export function useEvent(target, name, listener) {
  useLayoutEffect(() => {
    target.addEventListener(name, listener);
    return () => target.removeEventListener(name, listener);
  });
}

/** GETs `url`, if there is one: at once, after any action, and every `seconds` while the tab is visible. */
export function useApi(url, seconds) {
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  const reload = () => setRound((n) => n + 1);
  useEvent(window, "changed", reload);
  useLayoutEffect(() => {
    if (!url) return;
    const stop = new AbortController();
    const settle = (found) =>
      stop.signal.aborted ||
      setState((before) => ({ url, data: before.url === url ? before.data : undefined, ...found }));
    call("GET", url, undefined, stop.signal).then(
      (data) => settle({ data }),
      (error) => settle({ error }),
    );
    return () => stop.abort();
  }, [url, round]);
  useEffect(() => {
    if (!url || !seconds || state.url !== url) return;
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      reload();
    }, seconds * 1000);
    return () => clearInterval(timer);
  }, [url, seconds, state]);
  return { ...(state.url === url ? state : {}), reload };
}

/** Runs one change at a time, reports how it ended, and has every view read again. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const running = useRef(false);
  const act = async (work, done) => {
    if (running.current) return;
    setBusy((running.current = true));
    try {
      const result = await work();
      if (done) notify(typeof done === "function" ? done(result) : done);
    } catch (error) {
      notify(error.message, true);
    }
    setBusy((running.current = false));
    dispatchEvent(new Event("changed"));
  };
  return [act, busy];
}

export const notify = (text, failed = false) => dispatchEvent(new CustomEvent("notice", { detail: { text, failed } }));

export const link = (page, values = {}) => `#/${page}${query(values)}`;

/** The page and its parameters live in the address, so that every view can be linked to. */
export function useRoute() {
  const [hash, setHash] = useState(location.hash);
  useEvent(window, "hashchange", () => setHash(location.hash));
  const [, page = "", search = ""] = hash.match(/^#\/([a-z]*)\??(.*)$/) ?? [];
  const params = Object.fromEntries(new URLSearchParams(search));
  const to = (changes) => link(page, { ...params, ...changes });
  return { page, params, to, go: (changes) => (location.hash = to(changes)) };
}

/** A lookup of the start of each decision's request. Each is asked for once. */
export function useExcerpts(ids) {
  const { text } = useMay();
  const [known, setKnown] = useState(new Map());
  const wanted = text ? ids.filter((id) => !known.has(id)).slice(0, 200) : [];
  const { data } = useApi(wanted.length ? `v1/excerpts?ids=${wanted}` : null);
  useLayoutEffect(() => {
    if (!data) return;
    const stillShown = [...known].filter(([id]) => ids.includes(id));
    setKnown(new Map([...stillShown, ...wanted.map((id) => [id, data.excerpts[id] ?? null])]));
  }, [data]);
  return (id) => (text ? known.get(id) : null);
}

export function useWidth(ref) {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry.contentRect.width)));
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return width;
}

/** Seconds since `value` last changed, ticking several times a second. */
export function useAge(value) {
  const [, tick] = useState(0);
  const seen = useRef({});
  if (seen.current.value !== value) seen.current = { value, at: performance.now() };
  useEffect(() => {
    const timer = setInterval(() => tick((n) => n + 1), 500);
    return () => clearInterval(timer);
  }, []);
  return (performance.now() - seen.current.at) / 1000;
}

const kept = new WeakMap();

/** State that outlives a visit to another page, but not the session. */
export function useKept(name, initial) {
  const caller = useContext(Caller);
  const own = kept.get(caller) ?? kept.set(caller, {}).get(caller);
  const [value, setValue] = useState(() => (own[name] ??= initial()));
  return [value, (next) => setValue((own[name] = next))];
}
