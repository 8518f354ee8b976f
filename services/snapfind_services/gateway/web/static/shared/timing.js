// Waiting, and letting a newer task cancel an older one.

export function pause(milliseconds, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const cancel = () => reject(signal.reason);
    signal?.addEventListener("abort", cancel, { once: true });
    setTimeout(() => resolve(signal?.removeEventListener("abort", cancel)), milliseconds);
  });
}

/** Each call of the result aborts the signal that the last call gave; so does `parent`. */
export function turns(parent) {
  let current = null;
  parent?.addEventListener("abort", () => current?.abort());
  return () => {
    current?.abort();
    current = new AbortController();
    if (parent?.aborted) current.abort();
    return current.signal;
  };
}
