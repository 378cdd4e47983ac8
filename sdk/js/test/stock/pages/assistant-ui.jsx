import {
  AssistantRuntimeProvider,
  AuiConfig,
  ComposerPrimitive,
  MessagePrimitive,
  ThreadPrimitive,
  Tools,
} from "@assistant-ui/react";
import { useAgUiRuntime } from "@assistant-ui/react-ag-ui";
import { useMemo } from "react";
import { Card } from "./card.jsx";

function Confirm({ args, approval, respondToApproval }) {
  const open = approval && approval.approved === undefined && !approval.resolution;
  return open ? <Card card={args} answer={respondToApproval} /> : null;
}

const parts = { tools: { by_name: { sayso_confirm: Confirm } } };
const Message = () => <MessagePrimitive.Parts components={parts} />;

export function Assistant({ agent, showOrder }) {
  const runtime = useAgUiRuntime({ agent });
  const toolkit = useMemo(
    () => ({ show_order: { type: "frontend", parameters: { type: "object" }, execute: showOrder } }),
    [showOrder],
  );
  return (
    <AssistantRuntimeProvider runtime={runtime} config={AuiConfig({ tools: Tools({ toolkit }) })}>
      <ThreadPrimitive.Root>
        <ThreadPrimitive.Messages components={{ Message }} />
        <ComposerPrimitive.Root>
          <ComposerPrimitive.Input />
        </ComposerPrimitive.Root>
      </ThreadPrimitive.Root>
    </AssistantRuntimeProvider>
  );
}
