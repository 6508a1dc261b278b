/** Outlines on a grid of 20. */
const PATHS = {
  inbox: "M2.5 11 5 4h10l2.5 7v5h-15zM2.5 11H7l1 2h4l1-2h4.5",
  decisions: "M2 10h3.5L8 4l4 12 2.5-6H18",
  policy: "M10 2.5 3.5 5v5c0 3.8 2.7 6.3 6.5 7.5 3.8-1.2 6.5-3.7 6.5-7.5V5z",
  grants: "M10 13.5a3.5 3.5 0 1 1-7 0 3.5 3.5 0 0 1 7 0zM9 11l7.5-7.5M14 6l2.5 2.5",
  suggestions: "M9 3l1.7 4.8L15.5 9.5l-4.8 1.7L9 16l-1.7-4.8L2.5 9.5l4.8-1.7zM16 2v3M14.5 3.5h3",
  report: "M4 17v-6M10 17V3M16 17V7",
  allow: "m4 10.5 4 4 8-9",
  deny: "m5 5 10 10M15 5 5 15",
  rewrite: "m3 17 1-4 9.5-9.5 3 3L7 16zM11.5 5.5l3 3",
  ask: "M7 7.2a3 3 0 1 1 4.4 2.7c-.9.5-1.4 1.1-1.4 2.1M10 15.5v.1",
  clock: "M17.5 10a7.5 7.5 0 1 1-15 0 7.5 7.5 0 0 1 15 0zM10 6v4l2.5 2",
  warning: "M10 3 2 16.5h16zM10 8v4M10 14.3v.1",
  arrow: "M4 10h12M11.5 5.5 16 10l-4.5 4.5",
  back: "m12 4.5-5.5 5.5 5.5 5.5",
  search: "M14.5 9a5.5 5.5 0 1 1-11 0 5.5 5.5 0 0 1 11 0zM13 13l4 4",
  download: "M10 3v10M6 9l4 4 4-4M3.5 16.5h13",
  copy: "M7 7h10v10H7zM13 4V3H3v10h1",
  bell: "M5 8a5 5 0 0 1 10 0c0 4 1.5 6 1.5 6h-13S5 12 5 8zM8.5 17h3",
  theme: "M16.5 11.5A7 7 0 1 1 8.5 3.5a5.7 5.7 0 0 0 8 8z",
  keyboard: "M2 5h16v10H2zM5.5 8.3h.1M8.5 8.3h.1M11.5 8.3h.1M14.5 8.3h.1M6.5 12h7",
  leave: "M8 3.5H3.5v13H8M8 10h9M13.5 6.5 17 10l-3.5 3.5",
};

const SVG = "http://www.w3.org/2000/svg";

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
