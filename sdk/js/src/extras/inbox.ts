import { onWake } from "../client/wake.ts";
import { button, h, type IconName, icon } from "../widget/dom.ts";
import { fill } from "../widget/fill.ts";
import { type Frame, showThread, untilGone } from "./frame.ts";

/** How often a page in view asks what routines have left, in milliseconds. */
const pollInterval = 60_000;

interface Item {
  symbol: IconName;
  label: string;
  text?: string;
  open(): void;
}

/**
 * Shows what waits outside the current thread: the brief, cards, and routines' runs. They are listed under
 * the header and counted on the launcher. It returns a function that asks the server again.
 */
export function addInbox(frame: Frame): () => void {
  const { client, strings, panel, launcher, host, signal } = frame;
  const element = h("ul", { class: "inbox", part: "inbox", "aria-label": strings.inbox });
  let inbox: Awaited<ReturnType<typeof client.standing.inbox>>;
  let asked = 0;
  let drawn = "";

  async function refresh(): Promise<void> {
    const turn = ++asked;
    const fresh = await client.standing.inbox();
    if (turn !== asked || signal.aborted) return;
    inbox = fresh ?? inbox;
    draw();
  }

  async function readBrief(): Promise<void> {
    if (inbox) inbox.brief.due = false;
    frame.acted();
    await client.brief();
    refresh();
  }

  /** By thread, so that a run which left a card counts once. */
  function items(): Map<string, Item> {
    const all = new Map<string, Item>();
    const add = (thread: string, symbol: IconName, label: string, text: string) =>
      all.set(thread, { symbol, label, text, open: () => showThread(frame, thread) });
    if (inbox?.brief.due && frame.lineup.features.brief) {
      all.set("", { symbol: "sun", label: strings.briefReady, open: readBrief });
    }
    for (const { lastRun, instruction } of inbox?.unseen ?? []) {
      add(lastRun?.thread ?? "", "history", strings.routineRan, instruction);
    }
    for (const { thread, summary } of inbox?.waiting ?? []) add(thread, "shield", strings.cardWaits, summary);
    return all;
  }

  function draw(): void {
    const { threadId, openCard } = client.state;
    const isShown = ({ lastRun }: { lastRun?: { thread?: string } }) => lastRun?.thread === threadId;
    if (threadId && host.hasAttribute("open") && inbox?.unseen.some(isShown)) {
      inbox.unseen = inbox.unseen.filter((routine) => !isShown(routine));
      client.standing.markSeen(threadId);
    }
    const elsewhere = [...items()].filter(([thread]) => thread !== threadId);
    const count = elsewhere.length + (openCard ? 1 : 0);
    setCount(count);
    const next = JSON.stringify(elsewhere);
    if (next !== drawn) element.replaceChildren(...elsewhere.map(([, item]) => renderItem(item)));
    drawn = next;
  }

  function setCount(count: number): void {
    if (count === 0) for (const name of ["data-count", "aria-description"]) launcher.removeAttribute(name);
    else {
      launcher.dataset.count = String(count);
      launcher.setAttribute("aria-description", fill(strings.waitingCount, { count }));
    }
  }

  /** What was so of a thread that has been left, or of a card that has closed, is out of date. */
  let last = client.state;
  function changed(): void {
    const { state } = client;
    const left = last.threadId;
    if (left && left !== state.threadId && !last.openCard && inbox) {
      inbox.waiting = inbox.waiting.filter(({ thread }) => thread !== left);
    }
    if (left && left !== state.threadId) refresh();
    last = state;
    draw();
  }

  const poll = setInterval(() => document.hidden || refresh(), pollInterval);
  onWake(refresh, signal);
  panel.heading.parentElement?.after(element);
  untilGone(
    frame,
    client.on("change", (grown) => grown || changed()),
    () => clearInterval(poll),
    () => element.remove(),
    () => setCount(0),
  );
  refresh();
  return refresh;
}

function renderItem({ symbol, label, text, open }: Item): HTMLElement {
  const link = button({}, icon(symbol), open);
  link.append(h("span", {}, h("b", {}, label), " ", text && h("bdi", {}, text)), icon("arrow"));
  return h("li", {}, link);
}
