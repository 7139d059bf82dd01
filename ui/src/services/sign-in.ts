// How the page comes by its bearer token, in each of the server's modes.

import { type Credentials, request } from "./http-host.ts";

export interface OAuthConfig {
  issuer: string;
  clientId: string;
  resource: string;
  scopes: string[];
}

export interface PageConfig {
  endpoint: string;
  /** `local` is the token that `labport ui` prints. */
  signIn: "none" | "local" | "jwt" | "oauth";
  oauth?: OAuthConfig;
}

const KEY = "labport.token";
const USER = "labport.user";

/**
 * Takes a secret out of the address bar and the history, and keeps the token. `labport ui` prints
 * an address with `#token=`, and opens the browser with `#launch=`, a code that works once.
 * Returns whether there was one.
 */
export async function takeTokenFromAddress(): Promise<boolean> {
  const [, kind, secret] = location.hash.match(/^#(token|launch)=(\w+)/) ?? [];
  if (!secret) return false;
  history.replaceState(null, "", location.pathname);
  const init = { method: "POST", headers: { Authorization: `Bearer ${secret}` } };
  const exchange = () => request("page/launch", init, (response) => response.json());
  // A code that is spent leaves the page asking for the printed address.
  const { token } = kind === "token" ? { token: secret } : await exchange().catch(() => ({}));
  if (token) localStorage.setItem(KEY, token);
  return true;
}

export async function readConfig(): Promise<PageConfig> {
  return request("page/config", {}, (response) => response.json());
}

export class SignIn {
  readonly config: PageConfig;

  constructor(config: PageConfig) {
    this.config = config;
  }

  /**
   * The token of `labport ui` dies with the process, and all tabs share it so that a copied link
   * opens. A person's own token stays in its tab.
   */
  get #storage(): Storage {
    return this.config.signIn === "local" ? localStorage : sessionStorage;
  }

  /** Whether the issuer signs people in, so that nobody need paste a token. */
  get hasIssuer(): boolean {
    return this.config.oauth !== undefined;
  }

  token: Credentials["token"] = async () => {
    if (this.config.oauth) {
      return (await import("./oauth.ts")).accessToken(this.config.oauth);
    }
    return (this.config.signIn !== "none" && this.#storage.getItem(KEY)) || undefined;
  };

  /** Takes a token, or the whole address that `labport ui` printed. */
  paste(text: string): void {
    const token = text.trim().replace(/^(.*#token=|bearer\s+)/i, "");
    this.#storage.setItem(KEY, token.replace(/[^!-~]/g, ""));
  }

  /** Leaves for the issuer, which sends the person back to the present view. */
  async begin(): Promise<void> {
    if (this.config.oauth) await (await import("./oauth.ts")).beginSignIn(this.config.oauth);
  }

  /** Completes a sign-in, if the issuer has just sent the person back. */
  async finish(): Promise<void> {
    if (!this.config.oauth || !new URLSearchParams(location.search).has("state")) return;
    await (await import("./oauth.ts")).finishSignIn(this.config.oauth);
  }

  /** Forgets the token, and the drafts that were made with it. */
  signOut(): void {
    sessionStorage.clear();
    location.replace(location.pathname);
  }

  /** Forgets the drafts of an earlier user, whose token has expired in this tab. */
  noteUser(user: string | undefined): void {
    if (user === undefined || user === sessionStorage.getItem(USER)) return;
    for (const key of Object.keys(sessionStorage)) {
      if (key.startsWith("labport.draft.")) sessionStorage.removeItem(key);
    }
    sessionStorage.setItem(USER, user);
  }

  /** Calls `listener` when another tab has been given a new token. */
  onNewToken(listener: () => void): () => void {
    const onStorage = (event: StorageEvent) => event.key === KEY && listener();
    addEventListener("storage", onStorage);
    return () => removeEventListener("storage", onStorage);
  }
}
