// Labels and tags, edited as one line of text.

export const joined = (items) => items.join(", ");

/** Unedited text gives `before` back, so that an item with a comma in it survives a save. */
export const split = (text, before) =>
  text === joined(before)
    ? before
    : text
        .split(",")
        .map((item) => item.trim())
        .filter(Boolean);
