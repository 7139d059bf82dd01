import { createHash, createHmac, generateKeyPairSync, sign } from "node:crypto";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { accessibilityFaults, download, screenshots } from "./support/browser.ts";
import { dropFile, editorOf, resultOf, runSql, shownCells } from "./support/data-view.ts";
import { test } from "./support/page-tests.ts";
import { forgiveFailedRequests, labportForTest, serveForTest } from "./support/servers.ts";

const SERVE = ["serve", "--demo", "--http", "127.0.0.1:0"];
const QUERY = "#/data?sql=SELECT+count(*)+FROM+patients";

function jwt(header: object, claims: object, signature: (signed: string) => Buffer): string {
  const expiry = { exp: Math.floor(Date.now() / 1000) + 600 };
  const signed = [header, { sub: "ann", client_id: "labport", ...expiry, ...claims }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${signed}.${signature(signed).toString("base64url")}`;
}

test("the token leaves the address, and a copied link opens in another tab", async ({ page }) => {
  const labport = await labportForTest(["--demo"]);
  const token = labport.token ?? "";
  const sent: string[] = [];
  page.on("request", (request) => sent.push(request.url()));
  await page.goto(`${labport.origin}/${QUERY}`);
  await page.getByText("Paste the address").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  const opened = await page.context().newPage();
  await opened.goto(labport.url);
  await opened.getByRole("navigation").waitFor();
  expect(opened.url()).toBe(`${labport.origin}/`);
  await opened.goBack();
  expect(opened.url()).toBe("about:blank");
  await opened.close();

  await resultOf(page).waitFor();
  expect(await shownCells(page)).toEqual([["240"]]);
  expect([...sent, labport.log()].filter((line) => line.includes(token))).toEqual([]);
});

test("without sign-in, files come and go, but nothing is saved", async ({ page }) => {
  const labport = await labportForTest(SERVE);
  await page.goto(labport.url);
  await page.getByText("Nothing can be saved here").waitFor();
  await dropFile(page, "doses.csv", "dose\n5\n7\n");
  await resultOf(page).waitFor();
  expect(await shownCells(page)).toEqual([["5"], ["7"]]);
  expect((await download(page, "CSV")).bytes.toString()).toBe("dose\n5\n7\n");
  expect(await page.getByRole("button", { name: "Save" }).count()).toBe(0);
  expect(await page.getByRole("note").count()).toBe(0);
});

test("in jwt mode a person pastes a token", async ({ page, errors }) => {
  const secret = "a secret of more than thirty-two bytes";
  const tokenOf = (key: string, sub = "ann") =>
    jwt({ alg: "HS256" }, { sub }, (signed) => createHmac("sha256", key).update(signed).digest());
  const labport = await labportForTest(SERVE, {
    MCP_AUTH_MODE: "jwt",
    MCP_AUTH_SECRET_KEY: secret,
  });
  await page.goto(labport.url + QUERY);
  const field = page.getByLabel("Access token");
  await field.fill(tokenOf("another secret"));
  await field.press("Enter");
  await page.getByRole("alert").getByText("No key that this server trusts").waitFor();
  await screenshots(page, "sign-in");
  await field.fill(tokenOf(secret));
  await field.press("Enter");
  await resultOf(page).waitFor();
  expect(await shownCells(page)).toEqual([["240"]]);

  // When a token is no longer taken, what was typed waits for its own user, and for no other.
  await editorOf(page).fill("SELECT 'private'");
  for (const [user, sql] of [
    ["ann", "SELECT 'private'"],
    ["bob", "SELECT count(*) FROM patients"],
  ]) {
    await page.evaluate(() => sessionStorage.setItem("labport.token", "expired"));
    await page.reload();
    await field.fill(tokenOf(secret, user));
    await field.press("Enter");
    expect(await editorOf(page).textContent()).toBe(sql);
  }

  await page.getByRole("button", { name: "Sign out bob" }).click();
  await field.waitFor();
  expect(await page.evaluate(() => localStorage.length + sessionStorage.length)).toBe(0);
  forgiveFailedRequests(errors);
});

/** An issuer that signs in whoever asks, and checks PKCE as RFC 7636 says. */
async function startIssuer() {
  const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const requests: Record<string, string>[] = [];
  const issuer: string = await serveForTest(async (request, response) => {
    const url = new URL(request.url ?? "", issuer);
    const params = Object.fromEntries(new URLSearchParams((await text(request)) || url.search));
    const answer = (body: object, status = 200) =>
      response
        .writeHead(status, {
          "Content-Type": "application/json",
          "Access-Control-Allow-Origin": "*",
        })
        .end(JSON.stringify(body));
    if (url.pathname === "/keys") return answer({ keys: [publicKey.export({ format: "jwk" })] });
    if (url.pathname.startsWith("/.well-known/")) {
      const paths = {
        authorization_endpoint: "authorize",
        token_endpoint: "token",
        jwks_uri: "keys",
      };
      const urls = Object.entries(paths).map(([key, path]) => [key, `${issuer}/${path}`]);
      return answer({ issuer, ...Object.fromEntries(urls) });
    }
    requests.push(params);
    if (url.pathname === "/authorize") {
      const Location = `${params.redirect_uri}?code=the-code&state=${params.state}`;
      return response.writeHead(302, { Location }).end();
    }
    const challenge = createHash("sha256")
      .update(params.code_verifier ?? "")
      .digest("base64url");
    const hasCode = params.code === "the-code" && challenge === requests[0]?.code_challenge;
    if (!hasCode && params.refresh_token !== "the-refresh") {
      return answer({ error: "invalid_grant" }, 400);
    }
    const claims = { iss: issuer, aud: "lab", scope: "read" };
    return answer({
      access_token: jwt({ alg: "RS256" }, claims, (signed) =>
        sign("sha256", Buffer.from(signed), privateKey),
      ),
      token_type: "Bearer",
      refresh_token: "the-refresh",
      expires_in: hasCode ? 0.001 : 600, // The first must be renewed at once.
    });
  });
  return { issuer, requests };
}

test("in oauth mode a person signs in by the code flow with PKCE", async ({ page }) => {
  const { issuer, requests } = await startIssuer();
  const labport = await labportForTest(SERVE, {
    MCP_AUTH_MODE: "oauth",
    OAUTH_ISSUER_URL: issuer,
    OAUTH_AUDIENCE: "lab",
    LABPORT_REQUIRED_SCOPES: "read",
    LABPORT_PAGE_CLIENT_ID: "lab-page",
  });
  await page.goto(labport.url + QUERY);
  await page.getByRole("button", { name: "Sign in" }).click();
  await resultOf(page).waitFor();
  expect(await shownCells(page)).toEqual([["240"]]);
  expect(page.url()).toBe(labport.url + QUERY);
  await runSql(page, "SELECT 1");
  expect(await shownCells(page)).toEqual([["1"]]);
  expect(requests).toMatchObject([
    {
      client_id: "lab-page",
      response_type: "code",
      code_challenge_method: "S256",
      scope: expect.stringContaining("read"),
      resource: `${labport.origin}/mcp`,
    },
    { grant_type: "authorization_code" },
    { grant_type: "refresh_token" },
  ]);

  await page.goto(`${labport.url}?code=the-code&state=not-this-tab-s`);
  await page.getByRole("alert").getByText("Signing in failed").waitFor();
  expect(requests).toHaveLength(3);
  expect(labport.log()).not.toMatch(/the-code|the-refresh|eyJ/);
});
