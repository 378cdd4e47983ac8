// CopilotKit's runtime, with its built-in agent and its default runner, which keeps threads in memory.
import { BuiltInAgent, CopilotRuntime, defineTool } from "@copilotkit/runtime/v2";
import { createCopilotNodeListener } from "@copilotkit/runtime/v2/node";
import { instructions, listen, tools } from "./relay.mjs";

const agent = new BuiltInAgent({
  model: "openai/mock",
  prompt: instructions,
  tools: tools.map(defineTool),
  maxSteps: 5,
});

listen(
  createCopilotNodeListener({ runtime: new CopilotRuntime({ agents: { default: agent } }), basePath: "/" }),
);
