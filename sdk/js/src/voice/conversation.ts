import { cardTool, type RunEvent } from "../client/core/wire.ts";
import type { SaysoError } from "../client/index.ts";
import type { VoiceListener } from "../client/page/page.ts";
import type { Thread } from "../client/thread/thread.ts";
import type { View } from "../widget/view.ts";
import type { Bar, Phase } from "./bar.ts";
import type { Echo } from "./echo.ts";
import type { Frame } from "./frame.ts";
import type { SpeechInput } from "./input.ts";
import type { Player } from "./player.ts";
import { relay } from "./relay.ts";
import { type SpokenInput, send, startsRun } from "./send.ts";

/**
 * Sound that lasts this many seconds while the assistant speaks is taken for speech, so the reply stops
 * without waiting for a transcript.
 */
const bargeInSeconds = 1;

export interface Parts {
  view: View;
  bar: Bar;
  input: SpeechInput;
  echo: Echo;
  player: Player;
}

/**
 * Manages turn-taking. Playback pauses while the person speaks, and resumes if the sound turns out to be
 * noise.
 */
export class Conversation implements VoiceListener {
  readonly #parts: Parts;
  /** Utterances and stops reach the server one at a time, and `#pending` counts them. */
  #last = Promise.resolve();
  #pending = 0;
  /** Whether the rest of this run's speech is unwanted. */
  #silenced = false;
  /** The connection of a run that has ended, and whose speech is still arriving. */
  #lingering: AbortController | undefined;
  /** Whether the person's words wait for a colleague's turn to end. */
  #waiting = false;
  #paused = false;
  #threadId: string | undefined;
  /** The person's last words, which are the caption until the answer comes. */
  #words = "";

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /**
   * Advances the conversation by one microphone frame. Frames arrive even while muted, and in a hidden tab.
   */
  tick(frame: Frame): void {
    const { view, bar, input, echo, player } = this.#parts;
    const { threadId, openCard, busy } = view.client.state;
    if (threadId !== this.#threadId) {
      this.#threadId = threadId;
      input.detector.discard();
      this.#lingering?.abort();
      player.drop(() => true);
    }
    player.drop(({ cardId }) => !!cardId && cardId !== openCard);
    const part = player.current();
    if (!part) echo.resetLevel();
    else if (!this.#paused) echo.recordPlaying(part.text);

    input.trackCard(openCard, () => isCardShown(view));
    const spoken = input.process(frame);
    if (spoken) this.#enqueue(() => this.#deliver(spoken, threadId));
    const utterance = input.detector.current;
    if (part && utterance && utterance.loudSeconds >= bargeInSeconds) this.interrupt();
    this.#paused = !!utterance || this.#pending > 0;
    player.setPaused(this.#paused);

    let phase: Phase = input.open ? "listening" : "muted";
    if (utterance) phase = "hearing";
    else if (part && !this.#paused) phase = "speaking";
    else if (this.#waiting) phase = "waiting";
    else if (busy || this.#paused || this.#lingering) phase = "thinking";
    if (phase !== "thinking") this.#words = input.words ?? "";
    bar.show(
      phase,
      phase === "speaking" ? (part?.text ?? "") : this.#words,
      input.open ? input.detector.level : 0,
    );
  }

  relay(
    events: AsyncGenerator<RunEvent>,
    connection: AbortController,
    threadClosed: AbortSignal,
  ): AsyncGenerator<RunEvent> {
    return relay(
      events,
      (event) => threadClosed.aborted || this.#hear(event, connection),
      async (ended) => {
        if (threadClosed.aborted) return connection.abort();
        this.#lingering?.abort();
        this.#lingering = connection;
        if (this.#silenced) connection.abort();
        await ended;
        if (this.#lingering === connection) this.#lingering = undefined;
      },
    );
  }

  #hear(event: RunEvent, connection: AbortController): void {
    const { bar, player } = this.#parts;
    if (event.type === "RUN_STARTED") this.#silenced = false;
    const opensCard = event.type === "TOOL_CALL_START" && event.toolCallName === cardTool;
    if (opensCard) player.drop(({ messageId }) => !!messageId);
    if (event.type !== "CUSTOM" || event.name !== "sayso.speech" || this.#silenced) return;
    if (this.#lingering !== connection) this.#lingering?.abort();
    if (event.value.failed) bar.showProblem("noSound");
    else player.add(event.value);
  }

  stopSpeaking(): void {
    this.#silenced = true;
    this.#lingering?.abort();
    this.#parts.player.drop(() => true);
  }

  /** Silences the assistant and stops its reply to this person. An open card stays. */
  interrupt(): void {
    const { client } = this.#parts.view;
    const thread = client.voice.thread();
    this.stopSpeaking();
    if (thread && client.state.busy) this.#enqueue(() => this.#makeWay(thread));
  }

  /** Stops the person's own reply, and keeps any card. A colleague's reply is followed to its end instead. */
  async #makeWay(thread: Thread): Promise<void> {
    const { client } = this.#parts.view;
    thread.disconnect();
    try {
      await thread.stop(true);
    } catch (thrown) {
      if ((thrown as SaysoError).code !== "not_your_run") throw thrown;
      this.#waiting = true;
    } finally {
      if (!thread.closed.aborted) await client.sync();
      this.#waiting = false;
    }
  }

  async #deliver(prepared: Promise<SpokenInput | undefined>, threadId: string | undefined): Promise<void> {
    const { view, bar } = this.#parts;
    const spoken = await prepared;
    const thread = view.client.voice.thread();
    if (!spoken || !thread || thread.id !== threadId) return;
    const heard = await send(view.client, thread, spoken, {
      makeWay: () => this.#makeWay(thread),
      silence: () => this.stopSpeaking(),
    });
    if (startsRun(heard)) {
      this.#words = heard.text;
      bar.showProblem(undefined);
      scrollToEnd(view);
    } else if (heard.heard === "echo" && spoken.card) {
      // What was taken for echo may have been an answer to the card. Stop speaking, so that the person's next
      // try is heard clearly.
      this.interrupt();
      bar.showProblem("again");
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
        if (thrown.code === "transcription_failed") bar.showProblem("notHeard");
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
