import { useInsertionEffect, useRef } from "react";

/** Holds the value of the last render, so that an inline function need not restart an effect. */
export function useLatest<Value>(value: Value): { readonly current: Value } {
  const latest = useRef(value);
  useInsertionEffect(() => {
    latest.current = value;
  });
  return latest;
}
