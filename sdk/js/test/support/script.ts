import { vi } from "vitest";
import type { CardText, Outcome, RunEvent, RunInput } from "../../src/client/core/wire.ts";

// Builders for the events of a scripted run.

export const finished = (outcome?: Outcome): RunEvent => ({ type: "RUN_FINISHED", outcome });

export const text = (messageId: string, ...deltas: string[]): RunEvent[] => [
  { type: "TEXT_MESSAGE_START", messageId },
  ...deltas.map((delta): RunEvent => ({ type: "TEXT_MESSAGE_CONTENT", messageId, delta })),
  { type: "TEXT_MESSAGE_END", messageId },
];

export const call = (toolCallId: string, toolCallName: string, args: object): RunEvent[] => [
  { type: "TOOL_CALL_START", toolCallId, toolCallName, parentMessageId: `m_${toolCallId}` },
  { type: "TOOL_CALL_ARGS", toolCallId, delta: JSON.stringify(args) },
  { type: "TOOL_CALL_END", toolCallId },
];

export const result = (toolCallId: string, status: string): RunEvent => ({
  type: "TOOL_CALL_RESULT",
  messageId: `r_${toolCallId}`,
  toolCallId,
  content: JSON.stringify({ status }),
});

export const refund: CardText = {
  action: "refund_order",
  title: "Refund an order",
  summary: "Refund 20",
  risk: "high",
  needs: "tap",
  fields: [{ name: "amount", value: "20" }],
  call: "call_1",
};

export const card = (sayso = refund): RunEvent[] => [
  ...call("card_1", "sayso_confirm", refund),
  finished({ type: "interrupt", interrupts: [{ id: "card_1", metadata: { sayso } }] }),
];

export const problem = (status: number, code: string) =>
  Response.json({ code, detail: "Mend it." }, { status });

/** Streams events a byte at a time, between heartbeats, so that every boundary is met. */
function stream(events: RunEvent[]): Response {
  const body = events.map((event) => `: heartbeat\n\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return new Response(
    new ReadableStream({
      start(controller) {
        for (const byte of new TextEncoder().encode(body)) controller.enqueue(Uint8Array.of(byte));
        controller.close();
      },
    }),
  );
}

/** Replaces fetch with one that gives these answers in order, and returns what it is sent. */
export function scriptServer(...answers: (RunEvent[] | Response)[]) {
  const requests: (RunInput & { url: string; authorization: string | null })[] = [];
  vi.stubGlobal("fetch", async (url: string, { headers, body }: RequestInit) => {
    const authorization = new Headers(headers).get("authorization");
    requests.push({ url, authorization, ...JSON.parse(String(body ?? "{}")) });
    const answer = answers.shift();
    if (!answer) throw new TypeError("Failed to fetch");
    return answer instanceof Response ? answer : stream(answer);
  });
  return requests;
}
