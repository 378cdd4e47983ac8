import { type ReactNode, useEffect } from "react";
import { mount, type ViewOptions } from "../widget/index.ts";
import { useSayso } from "./provider.ts";

export type AssistantProps = ViewOptions;

/** The widget, on the provider's client. */
export function Assistant({ open }: AssistantProps): ReactNode {
  const client = useSayso();
  useEffect(() => mount({ client, open }).destroy, [client, open]);
  return null;
}
