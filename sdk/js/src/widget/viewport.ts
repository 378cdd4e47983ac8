/** Keeps a full-screen panel above a phone's keyboard, whose height CSS alone cannot see. */
export function fitAboveKeyboard(root: HTMLElement, signal: AbortSignal): void {
  const viewport = window.visualViewport;
  if (!viewport) return;
  const fit = () => {
    // Pinch zoom also shrinks the viewport, and fitting the panel to that would cancel the zoom.
    const zoomed = viewport.scale > 1.01;
    root.style.setProperty("--_height", zoomed ? null : `${viewport.height}px`);
    root.style.setProperty("--_top", zoomed ? null : `${viewport.offsetTop}px`);
  };
  for (const name of ["resize", "scroll"]) viewport.addEventListener(name, fit, { signal });
}
