// The server's API, called with the session. Paths are relative, so a proxy may put the server under a prefix.
const ROOT = new URL("..", location.href);
const TOKEN = `rootway-session:${ROOT.pathname}`;

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasSession = () => localStorage.getItem(TOKEN) !== null;

export function query(values) {
  const text = new URLSearchParams(Object.entries(values).filter(([, value]) => value != null && value !== ""));
  return text.size ? `?${text}` : "";
}

/** A template tag that keeps each name to its own segment: path`v1/agents/${name}`. */
export const path = (parts, ...names) => String.raw(parts, ...names.map(encodeURIComponent));

export async function call(method, url, body, signal) {
  const token = localStorage.getItem(TOKEN);
  try {
    return await send(method, url, { "X-Rootway-Session": token ?? "" }, body, signal);
  } catch (error) {
    // A late refusal of an earlier session says nothing of the present one.
    if (error.status === 401 && token === localStorage.getItem(TOKEN)) dispatchEvent(new Event("signedout"));
    throw error;
  }
}

export async function signIn(key) {
  const bytes = String.fromCharCode(...new TextEncoder().encode(key.trim()));
  const { token } = await send("POST", "console/session", { Authorization: `Bearer ${bytes}` });
  localStorage.setItem(TOKEN, token);
}

export async function signOut() {
  await call("DELETE", "console/session");
  localStorage.removeItem(TOKEN);
  dispatchEvent(new Event("signedout"));
}

async function send(method, url, headers, body, signal) {
  if (body !== undefined) headers["Content-Type"] = "application/json";
  const response = await fetch(new URL(url, ROOT), { method, headers, body: JSON.stringify(body), signal }).catch(
    () => {
      throw new ApiError(0, "The server cannot be reached. Check that it is still running.");
    },
  );
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => null);
  throw new ApiError(response.status, problem?.error?.message ?? `The server answered with status ${response.status}.`);
}
