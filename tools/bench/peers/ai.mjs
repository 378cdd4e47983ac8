// The Vercel AI SDK, as the route behind useChat.
import { json } from "node:stream/consumers";
import { openai } from "@ai-sdk/openai";
import {
  convertToModelMessages,
  isStepCount,
  pipeUIMessageStreamToResponse,
  streamText,
  tool,
  toUIMessageStream,
} from "ai";
import { instructions, listen, tools } from "./relay.mjs";

const model = openai.chat("mock");
const toolSet = Object.fromEntries(
  tools.map(({ name, description, parameters, execute }) => [
    name,
    tool({ description, inputSchema: parameters, execute }),
  ]),
);

listen(async (request, response) => {
  const { messages } = await json(request);
  const result = streamText({
    model,
    instructions,
    messages: await convertToModelMessages(messages),
    tools: toolSet,
    stopWhen: isStepCount(5),
  });
  pipeUIMessageStreamToResponse({ response, stream: toUIMessageStream({ stream: result.stream }) });
});
