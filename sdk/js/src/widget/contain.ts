const typing = ["keydown", "keypress", "keyup", "beforeinput", "input", "paste", "cut", "copy"];
/** A page's modal dialog watches these, to hold on to the focus, to block scrolling, and to close. */
const leaving = ["focusin", "pointerdown", "mousedown", "touchstart", "touchmove", "wheel", "click"];
const dialogs = "[role=dialog], [role=alertdialog], [aria-modal=true]";

/**
 * Keeps what the person does in the widget from the page's own handlers. Outside the shadow root every such
 * event seems to come from one plain element, so typing would look like shortcuts, and a click like one on
 * the backdrop of a dialog. What an app's renderer draws is the page's own, and is left alone.
 */
export function containEvents(host: HTMLElement, signal: AbortSignal): void {
  const hasDialog = () => !!document.querySelector(dialogs);
  for (const name of [...typing, ...leaving]) {
    const stop = (event: Event) => {
      const wouldMislead = typing.includes(name) || hasDialog();
      if (event.target === host && wouldMislead) event.stopPropagation();
    };
    host.addEventListener(name, stop, { passive: true });
  }

  // A dialog hears of these two before the widget does, so they are caught at the window.
  const first = { capture: true, signal };
  const hideFocusLoss = (event: FocusEvent) => {
    if (event.relatedTarget === host && (event.target as Element).closest(dialogs)) event.stopPropagation();
  };
  const claimEscape = (event: KeyboardEvent) => {
    if (event.target === host && event.key === "Escape" && !event.isComposing) event.preventDefault();
  };
  addEventListener("focusout", hideFocusLoss, first);
  addEventListener("keydown", claimEscape, first);
}
