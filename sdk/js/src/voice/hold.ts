/** Makes a button one that is held down, by pointer, Space or Enter. Where only a click can be made, that toggles it. */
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
  // A long touch would open it.
  button.addEventListener("contextmenu", (event) => event.preventDefault());
}
