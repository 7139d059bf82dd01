import { LogOut, SunMoon } from "lucide-react";
import { Component, type ReactNode, Suspense, useEffect, useRef } from "react";
import { FileDrop } from "../components/FileDrop.tsx";
import { Empty, Failure } from "../components/Notices.tsx";
import { useAddress } from "../hooks/useAddress.ts";
import { useHost, useOffers } from "../hooks/useHost.ts";
import { hrefOf } from "../services/address.ts";
import { switchTheme } from "../services/theme.ts";
import icon from "../styles/icon.svg";
import { VIEWS, type View } from "./views.ts";
import "./shell.css";

export function Logo() {
  return <img src={icon} alt="" width={24} height={24} />;
}

/** Keeps a view that throws, or cannot be downloaded, from taking the rest of the page with it. */
class ViewBoundary extends Component<{ address: object; children: ReactNode }> {
  override state: { error?: unknown; address?: object } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  static getDerivedStateFromProps({ address }: { address: object }, state: { address?: object }) {
    return address === state.address ? null : { address, error: undefined };
  }

  override render() {
    if (this.state.error === undefined) return this.props.children;
    return (
      <Failure error={this.state.error}>
        <button type="button" className="button" onClick={() => location.reload()}>
          Reload the page
        </button>
      </Failure>
    );
  }
}

function ViewContent({ view }: { view: View | undefined }) {
  const offers = useOffers();
  if (!view) {
    return (
      <Empty title="There is no such view">
        <a href={hrefOf("")}>Go to Home</a>
      </Empty>
    );
  }
  if (!view.needs || offers(view.needs.tool)) return <view.component />;
  return (
    <>
      <h1>{view.title}</h1>
      <Empty title={`No ${view.needs.source} is connected`}>
        <p>Start labport with one, or ask whoever runs it to:</p>
        <code>labport ui {view.needs.flag}</code>
      </Empty>
    </>
  );
}

export function Shell({ onSignOut }: { onSignOut?: () => void }) {
  const address = useAddress();
  const { server } = useHost();
  const view = VIEWS.find(({ id }) => id === address.view);
  const main = useRef<HTMLElement>(null);
  // Each view's link leads back to where the person left it.
  const lastHrefs = useRef(new Map<string, string>());
  useEffect(() => {
    lastHrefs.current.set(address.view, hrefOf(address.view, address.params));
  }, [address]);
  useEffect(() => {
    document.title = view?.id ? `${view.title} · labport` : "labport";
    scrollTo(0, 0);
  }, [view]);

  return (
    <>
      <header className="top-bar">
        <button type="button" className="button skip" onClick={() => main.current?.focus()}>
          Skip to the view
        </button>
        <a className="brand" href={hrefOf("")}>
          <Logo /> labport
        </a>
        <nav aria-label="Views">
          {VIEWS.map((each) => (
            <a
              key={each.id}
              href={(each !== view && lastHrefs.current.get(each.id)) || hrefOf(each.id)}
              aria-current={each === view ? "page" : undefined}
            >
              <each.icon aria-hidden /> {each.title}
            </a>
          ))}
        </nav>
        <div className="row">
          {server.sample && <span className="badge warning">Synthetic sample data</span>}
          {onSignOut && (
            <button type="button" className="button quiet" onClick={onSignOut}>
              <LogOut aria-hidden /> Sign out{" "}
              <span className="user" title={server.user}>
                {server.user}
              </span>
            </button>
          )}
          <button
            type="button"
            className="button quiet"
            aria-label="Switch between light and dark"
            title="Light or dark"
            onClick={switchTheme}
          >
            <SunMoon aria-hidden />
          </button>
        </div>
      </header>
      <main ref={main} className="view stack" tabIndex={-1}>
        <ViewBoundary key={address.view} address={address}>
          <Suspense fallback={<div className="working row" aria-busy />}>
            <ViewContent view={view} />
          </Suspense>
        </ViewBoundary>
      </main>
      <FileDrop />
    </>
  );
}
