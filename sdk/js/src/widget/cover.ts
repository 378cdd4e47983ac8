/** Where a panel that is not inline fills the screen. panel.css has the same query. */
const smallScreen = "(max-width: 480px), (max-height: 480px) and (hover: none)";

/** Makes a panel a modal dialog while it covers the page, so that the focus cannot go behind it. */
export function actAsDialogWhileCovering(panel: HTMLElement, host: HTMLElement, signal: AbortSignal): void {
  const covers = matchMedia(smallScreen);
  const label = () => {
    panel.role = covers.matches ? "dialog" : null;
    panel.ariaModal = covers.matches ? "true" : null;
  };
  label();
  covers.addEventListener("change", label, { signal });

  function wrapFocus(event: KeyboardEvent): void {
    const isInRenderer = document.activeElement !== host && host.contains(document.activeElement);
    if (event.key !== "Tab" || !covers.matches || !panel.checkVisibility() || isInRenderer) return;
    const stops = [...panel.querySelectorAll<HTMLElement>("*")].filter(
      (stop) => stop.tabIndex >= 0 && !stop.matches(":disabled, [inert] *") && stop.checkVisibility(),
    );
    const current = host.shadowRoot?.activeElement;
    const ahead = event.shiftKey ? Node.DOCUMENT_POSITION_PRECEDING : Node.DOCUMENT_POSITION_FOLLOWING;
    if (current && stops.some((stop) => current.compareDocumentPosition(stop) & ahead)) return;
    event.preventDefault();
    stops.at(event.shiftKey ? -1 : 0)?.focus();
  }
  addEventListener("keydown", wrapFocus, { capture: true, signal });
}
