import type { SaysoError } from "../client/index.ts";
import type { Listener } from "../client/voice.ts";
import { cardTool, type RunEvent } from "../client/wire.ts";
import type { View } from "../widget/view.ts";
import type { Bar, Phase } from "./bar.ts";
import type { Ears } from "./ears.ts";
import type { Echo } from "./echo.ts";
import type { Frame } from "./frame.ts";
import type { Player } from "./player.ts";
import { counts, type Said, send, stopReply } from "./send.ts";

/** This many seconds of sound over the assistant are no cough, so the reply stops before they are transcribed. */
const surelySpeech = 1;

export interface Parts {
  view: View;
  bar: Bar;
  ears: Ears;
  echo: Echo;
  player: Player;
}

/** Takes turns. The assistant is held while the person speaks, and goes on if that turns out to be noise. */
export class Conversation implements Listener {
  readonly #parts: Parts;
  /** Utterances and stops reach the server one at a time, and `#pending` counts them. */
  #last = Promise.resolve();
  #pending = 0;
  /** Whether the rest of this run's speech is unwanted. */
  #hushed = false;
  #held = false;
  #threadId: string | undefined;
  /** The person's last words, which are the caption until the answer comes. */
  #words = "";

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Moves everything on. Frames come even while muted, and in a hidden tab. */
  tick(frame: Frame): void {
    const { view, bar, ears, echo, player } = this.#parts;
    const { threadId, openCard, busy } = view.client.state;
    if (threadId !== this.#threadId) {
      this.#threadId = threadId;
      ears.detector.discard();
      player.drop(() => true);
    }
    player.drop(({ cardId }) => !!cardId && cardId !== openCard);
    const part = player.current();
    if (!part) echo.rest();
    else if (!this.#held) echo.note(part.text);

    ears.watch(openCard, () => isCardShown(view));
    const said = ears.take(frame);
    if (said) this.#enqueue(() => this.#deliver(said, threadId));
    const utterance = ears.detector.current;
    if (part && utterance && utterance.loudSeconds >= surelySpeech) this.interrupt();
    this.#held = !!utterance || this.#pending > 0;
    player.hold(this.#held);

    let phase: Phase = ears.open ? "listening" : "muted";
    if (utterance) phase = "hearing";
    else if (part && !this.#held) phase = "speaking";
    else if (busy || this.#held) phase = "thinking";
    if (phase !== "thinking") this.#words = ears.words ?? "";
    bar.show(
      phase,
      phase === "speaking" ? (part?.text ?? "") : this.#words,
      ears.open ? ears.detector.level : 0,
    );
  }

  hear(event: RunEvent): void {
    const { bar, player } = this.#parts;
    if (event.type === "RUN_STARTED") this.#hushed = false;
    const opensCard = event.type === "TOOL_CALL_START" && event.toolCallName === cardTool;
    if (opensCard) player.drop(({ messageId }) => !!messageId);
    if (event.type !== "CUSTOM" || event.name !== "sayso.speech" || this.#hushed) return;
    if (event.value.failed) bar.tell("noSound");
    else player.add(event.value);
  }

  hush(): void {
    const { client } = this.#parts.view;
    const last = client.state.entries.at(-1);
    const wasSpeaking = this.#silence();
    // The stream of a finished reply stays open for its speech alone, and what comes next would wait for that.
    if (!wasSpeaking || !client.state.busy || last?.kind !== "text" || last.streaming) return;
    client.voice.thread()?.hangUp();
    client.sync();
  }

  /** Silences the assistant and stops its reply. An open card stays. */
  interrupt(): void {
    const { client } = this.#parts.view;
    const thread = client.voice.thread();
    this.#silence();
    if (thread && client.state.busy) this.#enqueue(() => stopReply(client, thread));
  }

  /** Drops this run's speech, and reports whether there was any. */
  #silence(): boolean {
    const { player } = this.#parts;
    const wasSpeaking = !!player.current();
    this.#hushed = true;
    player.drop(() => true);
    return wasSpeaking;
  }

  async #deliver(prepared: Promise<Said | undefined>, threadId: string | undefined): Promise<void> {
    const { view, bar } = this.#parts;
    const said = await prepared;
    const thread = view.client.voice.thread();
    if (!said || !thread || thread.id !== threadId) return;
    const heard = await send(view.client, thread, said, () => this.#silence());
    if (counts(heard)) {
      this.#words = heard.text;
      bar.tell(undefined);
      scrollToEnd(view);
    } else if (heard.heard === "echo" && said.card) {
      // It may have been an answer, and the next one would meet the assistant's voice again.
      this.interrupt();
      bar.tell("again");
    }
  }

  #enqueue(work: () => Promise<void>): void {
    const { view, bar } = this.#parts;
    const thread = view.client.voice.thread();
    this.#pending++;
    this.#last = this.#last
      .then(work)
      .catch((thrown: SaysoError) => {
        if (thread?.closed.aborted) return;
        if (thrown.code === "transcription_failed") bar.tell("notHeard");
        else view.client.voice.fail(thrown);
      })
      .finally(() => this.#pending--);
  }
}

/** Unlike `View.acted`, this leaves the focus where it is. */
function scrollToEnd({ host }: View): void {
  const scroller = host.shadowRoot?.querySelector(".scroller");
  scroller?.scrollTo(0, scroller.scrollHeight);
}

function isCardShown({ host }: View): boolean {
  return !document.hidden && !!host.shadowRoot?.querySelector(".card.open")?.checkVisibility();
}
