// Keeps the keyboard's place. If what has the focus goes or is disabled, the nearest thing around it takes the focus, and
// the Tab key goes on from there.

export function keepFocusWithin(root: HTMLElement): void {
  /** What has the focus, and then all around it. */
  let path: HTMLElement[] = [];
  root.addEventListener("focusin", (event) => {
    path = event.composedPath().filter((each) => each instanceof HTMLElement);
  });
  root.addEventListener("pointerdown", () => (path = []));
  const isUsable = (element: HTMLElement): boolean => element.isConnected && !element.matches(":disabled");
  new MutationObserver(() => {
    if (!path[0] || isUsable(path[0])) return;
    const around = path.find(isUsable);
    if (!around) return;
    if (!around.hasAttribute("tabindex")) around.tabIndex = -1;
    around.focus({ preventScroll: true });
  }).observe(root, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}
