import { Client, type ClientOptions } from "../client/index.ts";
import { iconButton } from "./dom.ts";
import { createPanel } from "./panel.ts";
import { strings } from "./strings.ts";
import entriesCss from "./styles/entries.css";
import panelCss from "./styles/panel.css";
import themeCss from "./styles/theme.css";

const tag = "sayso-assistant";

export type MountOptions = ViewOptions & (ClientOptions | { client: Client });

export interface ViewOptions {
  /** Whether the panel starts open. */
  open?: boolean;
}

/** The `<sayso-assistant>` element, with what a page can ask of it. It has the attribute `open` while it is. */
export interface Assistant
  extends HTMLElement,
    Pick<Client, "send" | "stop" | "newThread" | "setContext" | "registerAction" | "on"> {
  open(): void;
  close(): void;
  /** Shows a line under the panel's header. An empty one hides it. */
  setNotice(text: string): void;
  /** Offers prompts that are sent with one press. */
  setSuggestions(prompts: readonly string[]): void;
  /** Removes the widget and drops its connection. */
  destroy(): void;
}

/** Adds the widget to the page. It makes no request until it is first opened. */
export function mount(options: MountOptions): Assistant {
  if (!customElements.get(tag)) customElements.define(tag, class extends HTMLElement {});
  const host = document.createElement(tag);
  const client = "client" in options ? options.client : new Client(options);
  client.on("error", ({ code, message }) => console.error(`Sayso: ${message} (${code})`));

  const panel = createPanel(client, () => {
    close();
    launcher.focus();
  });
  const launcher = iconButton(
    "chat",
    strings.open,
    () => {
      open();
      panel.focus();
    },
    "launcher primary",
  );

  // A constructed stylesheet needs nothing from the page's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(themeCss + panelCss + entriesCss);
  const shadow = host.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [sheet];
  shadow.append(launcher, panel.element);

  let loaded = false;
  function open(): void {
    host.toggleAttribute("open", true);
    panel.reveal();
    if (!loaded) client.sync();
    loaded = true;
  }
  function close(): void {
    host.removeAttribute("open");
  }

  const attach = () => document.body.append(host);
  if (document.body) attach();
  else document.addEventListener("DOMContentLoaded", attach);
  if (options.open) open();

  return Object.assign(host, {
    open,
    close,
    send(text: string) {
      open();
      return client.send(text);
    },
    stop: client.stop.bind(client),
    newThread: client.newThread.bind(client),
    setContext: client.setContext.bind(client),
    registerAction: client.registerAction.bind(client),
    on: client.on.bind(client),
    setNotice: panel.setNotice,
    setSuggestions: panel.setSuggestions,
    destroy() {
      document.removeEventListener("DOMContentLoaded", attach);
      client.close();
      host.remove();
    },
  });
}
