// OAuth's authorization code flow with PKCE, as a public client. oauth4webapi does the protocol.

import * as oauth from "oauth4webapi";
import { parseJson } from "./address.ts";
import { CallError } from "./host.ts";
import type { OAuthConfig } from "./sign-in.ts";

interface Attempt {
  state: string;
  verifier: string;
  hash: string;
}

interface Tokens {
  access: string;
  refresh?: string;
  expiresAt?: number;
}

const ATTEMPT = "labport.oauth.attempt";
const TOKENS = "labport.oauth.tokens";

const redirectUri = () => location.origin + location.pathname;
const clientOf = (config: OAuthConfig) => ({ client_id: config.clientId });

/** The server has checked that an issuer without TLS is on loopback. */
function optionsFor({ issuer }: OAuthConfig) {
  return { [oauth.allowInsecureRequests]: issuer.startsWith("http:") };
}

/** Entra ID names the resource in its scopes, and refuses RFC 8707's parameter beside them. */
function resourceOf({ resource, scopes }: OAuthConfig): Record<string, string> {
  return scopes.some((scope) => scope.includes("://")) ? {} : { resource };
}

async function discover(config: OAuthConfig): Promise<oauth.AuthorizationServer> {
  const issuer = new URL(config.issuer);
  const by = async (algorithm: "oidc" | "oauth2") =>
    oauth.processDiscoveryResponse(
      issuer,
      await oauth.discoveryRequest(issuer, { algorithm, ...optionsFor(config) }),
    );
  return by("oidc").catch(() => by("oauth2"));
}

function keep(response: oauth.TokenEndpointResponse, refresh?: string): Tokens {
  const tokens = {
    access: response.access_token,
    refresh: response.refresh_token ?? refresh,
    // A little early, so that no call arrives with a token that has just expired.
    expiresAt: response.expires_in && Date.now() + response.expires_in * 900,
  };
  sessionStorage.setItem(TOKENS, JSON.stringify(tokens));
  return tokens;
}

function failure(error: unknown): CallError {
  const { error_description, error: code, message } = Object(error);
  return new CallError(
    "sign_in_failed",
    `Signing in failed: ${error_description ?? code ?? message}`,
    "Try again. If it fails again, tell whoever runs this server.",
  );
}

export async function beginSignIn(config: OAuthConfig): Promise<void> {
  try {
    const url = new URL((await discover(config)).authorization_endpoint ?? "");
    oauth.checkProtocol(url, !config.issuer.startsWith("http:"));
    const attempt: Attempt = {
      state: oauth.generateRandomState(),
      verifier: oauth.generateRandomCodeVerifier(),
      hash: location.hash,
    };
    const params = {
      ...clientOf(config),
      ...resourceOf(config),
      response_type: "code",
      redirect_uri: redirectUri(),
      scope: config.scopes.join(" "),
      state: attempt.state,
      code_challenge: await oauth.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: "S256",
    };
    for (const [key, value] of Object.entries(params)) if (value) url.searchParams.set(key, value);
    sessionStorage.setItem(ATTEMPT, JSON.stringify(attempt));
    location.assign(url);
  } catch (error) {
    throw failure(error);
  }
}

export async function finishSignIn(config: OAuthConfig): Promise<void> {
  const answer = new URL(location.href);
  const attempt = parseJson(sessionStorage.getItem(ATTEMPT)) as Attempt | undefined;
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, "", location.pathname + (attempt?.hash ?? ""));
  try {
    if (!attempt) throw new Error("it did not begin in this tab.");
    const issuer = await discover(config);
    const client = clientOf(config);
    const response = await oauth.authorizationCodeGrantRequest(
      issuer,
      client,
      oauth.None(),
      oauth.validateAuthResponse(issuer, client, answer, attempt.state),
      redirectUri(),
      attempt.verifier,
      { ...optionsFor(config), additionalParameters: resourceOf(config) },
    );
    keep(await oauth.processAuthorizationCodeResponse(issuer, client, response));
  } catch (error) {
    throw failure(error);
  }
}

async function renew(config: OAuthConfig, refresh: string): Promise<Tokens> {
  const issuer = await discover(config);
  const client = clientOf(config);
  const response = await oauth.refreshTokenGrantRequest(issuer, client, oauth.None(), refresh, {
    ...optionsFor(config),
    additionalParameters: resourceOf(config),
  });
  return keep(await oauth.processRefreshTokenResponse(issuer, client, response), refresh);
}

let renewing: Promise<Tokens> | undefined; // A refresh token may be good for one use.

/** If renewal fails this gives the old token, and the server's refusal leads to a new sign-in. */
export async function accessToken(config: OAuthConfig): Promise<string | undefined> {
  const tokens = parseJson(sessionStorage.getItem(TOKENS)) as Tokens | undefined;
  if (!tokens?.refresh || !tokens.expiresAt || Date.now() < tokens.expiresAt) return tokens?.access;
  renewing ??= renew(config, tokens.refresh)
    .catch(() => tokens)
    .finally(() => {
      renewing = undefined;
    });
  return (await renewing).access;
}
