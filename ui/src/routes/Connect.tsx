import { type ContextType, useEffect, useEffectEvent, useState } from "react";
import { Dialog } from "../components/Dialog.tsx";
import { Failure } from "../components/Notices.tsx";
import { HostContext } from "../hooks/useHost.ts";
import { Dataframes } from "../services/dataframes.ts";
import { connectOverHttp } from "../services/http-host.ts";
import { readConfig, SignIn } from "../services/sign-in.ts";
import { Logo, Shell } from "./Shell.tsx";
import { SignInForm } from "./SignInForm.tsx";

/** Signs in and connects, and asks again whenever the server refuses the token. */
export function Connect() {
  const [signIn, setSignIn] = useState<SignIn>();
  const [connection, setConnection] = useState<ContextType<typeof HostContext>>(null);
  const [problem, setProblem] = useState<{ error?: unknown }>();

  // A new connection begins the view afresh from the address, as its tables may be gone.
  const [connections, setConnections] = useState(0);

  async function connect() {
    try {
      const using = signIn ?? new SignIn(await readConfig());
      setSignIn(using);
      await using.finish();
      if (using.config.signIn !== "none" && !(await using.token())) return setProblem({});
      const host = await connectOverHttp(using.config.endpoint, {
        token: using.token,
        onRefused: (error) => setProblem({ error }),
      });
      using.noteUser(host.server.user);
      setConnection({ host, dataframes: new Dataframes(host) });
      setConnections((count) => count + 1);
      setProblem(undefined);
    } catch (error) {
      setProblem({ error });
    }
  }
  const reconnect = useEffectEvent(connect);
  useEffect(() => void reconnect(), []);
  useEffect(() => signIn?.onNewToken(() => reconnect()), [signIn]);

  const form =
    signIn && signIn.config.signIn !== "none" ? (
      <SignInForm signIn={signIn} error={problem?.error} onToken={connect} />
    ) : (
      <Failure error={problem?.error}>
        <button type="button" className="button" onClick={connect}>
          Try again
        </button>
      </Failure>
    );

  if (connection) {
    return (
      <HostContext key={connections} value={connection}>
        <Shell onSignOut={connection.host.server.user ? () => signIn?.signOut() : undefined} />
        {problem && <Dialog title="Sign in again">{form}</Dialog>}
      </HostContext>
    );
  }
  if (!problem) return null;
  return (
    <main className="card sign-in">
      <h1 className="brand">
        <Logo /> labport
      </h1>
      {form}
    </main>
  );
}
