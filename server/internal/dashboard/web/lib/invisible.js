// Characters that show as nothing, pass for a space, or change the direction of text can make a call look like another.

const INVISIBLE = /((?:(?![\n\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+)/u;

/** @param {string} text */
export function hasInvisible(text) {
  return INVISIBLE.test(text);
}

/**
 * Splits text so that the pieces at odd indexes name its invisible characters, as in "U+202E".
 * @param {string} text
 */
export function splitInvisible(text) {
  return text.split(INVISIBLE).map((piece, i) => (i % 2 ? [...piece].map(name).join(" ") : piece));
}

/**
 * Spells invisible characters out, for places that take only plain text.
 * @param {string} text
 */
export function spellOut(text) {
  return splitInvisible(text)
    .map((piece, i) => (i % 2 ? `<${piece}>` : piece))
    .join("");
}

/** @param {string} character */
function name(character) {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}
