/** Keeps a full-screen panel within what a phone's keyboard leaves, which CSS alone cannot see. */
export function fitAboveKeyboard(root: HTMLElement, signal: AbortSignal): void {
  const viewport = window.visualViewport;
  if (!viewport) return;
  const fit = () => {
    // A pinch shrinks the viewport too, and must not undo itself.
    const zoomed = viewport.scale > 1.01;
    root.style.setProperty("--_height", zoomed ? null : `${viewport.height}px`);
    root.style.setProperty("--_top", zoomed ? null : `${viewport.offsetTop}px`);
  };
  for (const name of ["resize", "scroll"]) viewport.addEventListener(name, fit, { signal });
}
