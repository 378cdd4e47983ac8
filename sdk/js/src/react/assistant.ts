import { createElement, type HTMLAttributes, type ReactNode, useEffect, useRef } from "react";
import { type Assistant as Element, mount, type ViewOptions } from "../widget/index.ts";
import { useLatest } from "./latest.ts";
import { useSayso } from "./provider.ts";

export interface AssistantProps
  extends Omit<ViewOptions, "target">,
    Pick<HTMLAttributes<HTMLElement>, "className" | "style"> {
  /** Gets the widget's element, to open it, listen for links or register renderers. */
  onMount?(assistant: Element): void;
}

/** The widget, on the provider's client. Inline, it fills a `div` that takes `className` and `style`. */
export function Assistant(props: AssistantProps): ReactNode {
  const { mode, open, notice = "", className, style } = props;
  const client = useSayso();
  const latest = useLatest(props);
  const box = useRef<HTMLDivElement>(null);
  const widget = useRef<Element>(undefined);
  // These are compared by value, so that an inline literal does not count as a change at every render.
  const strings = JSON.stringify(props.strings ?? {});
  const suggestions = JSON.stringify(props.suggestions ?? []);

  useEffect(() => {
    const target = box.current ?? undefined;
    widget.current = mount({ ...latest.current, client, mode, target, strings: JSON.parse(strings) });
    latest.current.onMount?.(widget.current);
    return widget.current.destroy;
  }, [client, mode, strings, latest]);
  useEffect(() => widget.current?.setNotice(notice), [notice]);
  useEffect(() => widget.current?.setSuggestions(JSON.parse(suggestions)), [suggestions]);
  useEffect(() => {
    if (open !== undefined) widget.current?.[open ? "open" : "close"]();
  }, [open]);

  return mode === "inline" ? createElement("div", { ref: box, className, style }) : null;
}
