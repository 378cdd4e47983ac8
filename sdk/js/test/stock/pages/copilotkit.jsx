import { CopilotChat, CopilotKitProvider, useFrontendTool, useInterrupt } from "@copilotkit/react-core/v2";
import { Card } from "./card.jsx";

function Chat({ showOrder }) {
  useFrontendTool({ name: "show_order", handler: async (args) => showOrder(args) });
  useInterrupt({
    render: ({ interrupt, resolve }) => <Card card={interrupt.metadata.sayso} answer={resolve} />,
  });
  return <CopilotChat />;
}

export function Assistant({ agent, showOrder }) {
  return (
    <CopilotKitProvider agents__unsafe_dev_only={{ default: agent }} enableInspector={false}>
      <Chat showOrder={showOrder} />
    </CopilotKitProvider>
  );
}
