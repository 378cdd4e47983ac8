import { HttpAgent } from "@ag-ui/client";

export const saysoAgent = (saysoUrl, app) =>
  new HttpAgent({
    url: `${saysoUrl}/v1/apps/${app}/agent`,
    // A token is fetched for each run, so none expires while a card is open.
    async fetch(url, init) {
      const { token } = await (await fetch("/sayso/token")).json();
      return fetch(url, { ...init, headers: { ...init.headers, authorization: `Bearer ${token}` } });
    },
  });
