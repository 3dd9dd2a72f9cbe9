/** The light or dark theme. It follows the system preference until the user chooses one. */

const STORAGE_KEY = "called-shots.theme";
const { dataset } = document.documentElement;

dataset.theme = localStorage.getItem(STORAGE_KEY) ?? "system";

export function getOppositeTheme() {
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  return (dataset.theme === "system" ? systemTheme : dataset.theme) === "dark" ? "light" : "dark";
}

export function toggleTheme() {
  dataset.theme = getOppositeTheme();
  localStorage.setItem(STORAGE_KEY, dataset.theme);
}
