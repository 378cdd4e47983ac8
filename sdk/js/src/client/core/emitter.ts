/** Typed events. A listener that throws is reported, and disturbs neither the run nor other listeners. */
export class Emitter<Events> {
  readonly #target = new EventTarget();

  on<Name extends keyof Events & string>(name: Name, listener: (value: Events[Name]) => void): () => void {
    const unwrap = (event: Event) => listener((event as CustomEvent).detail);
    this.#target.addEventListener(name, unwrap);
    return () => this.#target.removeEventListener(name, unwrap);
  }

  emit<Name extends keyof Events & string>(name: Name, detail: Events[Name]): void {
    this.#target.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
