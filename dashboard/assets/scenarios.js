// The form of an edit opens under the list of edits, which may fill the window.
document.addEventListener("animationstart", ({ animationName, target }) => {
  if (animationName === "opened") target.scrollIntoView({ block: "nearest" });
});
