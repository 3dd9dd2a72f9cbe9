/** Offer `content` to the user as a download. @param {string} fileName @param {Blob} content */
export function downloadFile(fileName, content) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
