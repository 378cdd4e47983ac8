// The OpenAI Agents SDK has no wire format, so this sends the fewest AG-UI events that a page could work with.
import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import { Agent, run, setOpenAIAPI, setTracingDisabled, tool } from "@openai/agents";
import { instructions, listen, tools } from "./relay.mjs";

setTracingDisabled(true);
setOpenAIAPI("chat_completions");

const agent = new Agent({ name: "Assistant", model: "mock", instructions, tools: tools.map(tool) });

listen(async (request, response) => {
  const { items } = await json(request);
  const send = (event) => response.write(`data: ${JSON.stringify(event)}\n\n`);
  const messageId = randomUUID();
  response.writeHead(200, { "Content-Type": "text/event-stream" });

  const stream = await run(agent, items, { stream: true });
  for await (const { data, name, item } of stream) {
    if (data?.type === "output_text_delta") {
      send({ type: "TEXT_MESSAGE_CONTENT", messageId, delta: data.delta });
    } else if (name === "tool_called") {
      const { callId: toolCallId, name: toolCallName, arguments: delta } = item.rawItem;
      send({ type: "TOOL_CALL_START", toolCallId, toolCallName });
      send({ type: "TOOL_CALL_ARGS", toolCallId, delta });
    } else if (name === "tool_output") {
      const content = JSON.stringify(item.output);
      send({ type: "TOOL_CALL_RESULT", toolCallId: item.rawItem.callId, content });
    }
  }
  await stream.completed;
  send({ type: "RUN_FINISHED" });
  response.end();
});
