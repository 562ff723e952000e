// Escape cancels the change that waits for Apply.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.getElementById("cancel-preview")?.click();
});
