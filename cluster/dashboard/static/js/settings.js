// What the browser remembers. Where storage is turned off, nothing outlasts the page.

export function recall(storage, name) {
  try {
    return window[storage].getItem(`tidemark.${name}`);
  } catch {
    return null;
  }
}

export function remember(storage, name, value) {
  try {
    window[storage].setItem(`tidemark.${name}`, value);
  } catch {
    // It is off, or full.
  }
}
