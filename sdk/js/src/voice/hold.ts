/**
 * Turns a button into a press-and-hold button, by pointer, Space or Enter. Assistive technology that can only
 * click toggles it instead.
 */
export function onHold(button: HTMLElement, changed: (held: boolean) => void): void {
  const set = (held: boolean) => {
    button.ariaPressed = String(held);
    changed(held);
  };
  const onKey = (event: KeyboardEvent) => {
    if (event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    set(event.type === "keydown");
  };
  button.ariaPressed = "false";
  button.addEventListener("keydown", onKey);
  button.addEventListener("keyup", onKey);
  button.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    button.setPointerCapture(event.pointerId);
    set(true);
  });
  for (const type of ["pointerup", "pointercancel", "blur"]) button.addEventListener(type, () => set(false));
  button.addEventListener("click", ({ detail }) => detail === 0 && set(button.ariaPressed !== "true"));
  // A long touch would otherwise open the context menu.
  button.addEventListener("contextmenu", (event) => event.preventDefault());
}
