// The page follows the system's theme unless the person picked the other one.

const KEY = "sayso-theme";
const system = matchMedia("(prefers-color-scheme: dark)");

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? "";
}

export function toggleTheme() {
  if (localStorage.getItem(KEY) === (system.matches ? "light" : "dark")) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, system.matches ? "light" : "dark");
  applyTheme();
}
