import { createContext, createElement, type ReactNode, useContext, useEffect, useMemo } from "react";
import { Client, type ClientOptions } from "../client/index.ts";
import { useLatest } from "./latest.ts";

const ClientContext = createContext<Client | undefined>(undefined);

export interface SaysoProviderProps extends ClientOptions {
  children?: ReactNode;
}

/** Gives its children one client. It makes no request until one of them asks. */
export function SaysoProvider(props: SaysoProviderProps): ReactNode {
  const { url, app, getToken, locale, thread, children } = props;
  const latest = useLatest(getToken);
  const client = useMemo(
    () => new Client({ url, app, locale, thread, getToken: () => latest.current() }),
    [url, app, locale, thread, latest],
  );
  useEffect(() => () => client.close(), [client]);
  return createElement(ClientContext.Provider, { value: client }, children);
}

/** The client of the nearest {@link SaysoProvider}. */
export function useSayso(): Client {
  const client = useContext(ClientContext);
  if (!client) throw new Error("Sayso: put this component inside a <SaysoProvider>.");
  return client;
}
