import { useState } from "react";
import { TextField } from "../components/Fields.tsx";
import { Failure } from "../components/Notices.tsx";
import { failedWith } from "../services/host.ts";
import type { SignIn } from "../services/sign-in.ts";

interface Props {
  signIn: SignIn;
  /** Why the last attempt failed, if there was one. */
  error: unknown;
  onToken: () => void;
}

export function SignInForm({ signIn, error, onToken }: Props) {
  const [text, setText] = useState("");
  const [failure, setFailure] = useState<unknown>();
  const isLocal = signIn.config.signIn === "local";
  const restarted = isLocal && failedWith(error, "invalid_token");
  const shown = failure ?? (restarted ? undefined : error);

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (signIn.hasIssuer) return void signIn.begin().catch(setFailure);
        signIn.paste(text);
        setText("");
        onToken();
      }}
    >
      {shown !== undefined && <Failure error={shown} />}
      {isLocal && (
        <p>
          {restarted && "That address no longer works, as labport has a new one at each start. "}
          Paste the address that <code>labport ui</code> printed in its terminal. You will come back
          to where you were.
        </p>
      )}
      {!isLocal && <p>This server is shared. Sign in to see its data and your saved work.</p>}
      {!signIn.hasIssuer && (
        <TextField
          label={isLocal ? "Address" : "Access token"}
          hint={isLocal ? undefined : "Whoever runs this server can give you one."}
          type="password"
          autoComplete="off"
          value={text}
          onChange={setText}
          required
          autoFocus
        />
      )}
      <button type="submit" className="button primary">
        {isLocal ? "Open" : "Sign in"}
      </button>
    </form>
  );
}
