// What the keyboard and the pointer do on every page.

/** For this long after a click has had its effect, another in the same place is taken for a slip. */
const SLIP_MS = 700;
const SLIP_PIXELS = 24;

let lastClick = null;

const isNear = (event) => Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < SLIP_PIXELS;

/** The page has just changed, so whatever is now under the pointer is not yet meant. */
export function noteChange() {
  if (lastClick) lastClick.at = performance.now();
}

function dropSlips(event) {
  // The keyboard's clicks have no place.
  if (event.detail === 0 || !event.target.closest("button")) return;
  if (lastClick && isNear(event) && event.timeStamp - lastClick.at < SLIP_MS) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastClick = { x: event.x, y: event.y, at: event.timeStamp };
  }
}

/** Returns a function that puts the focus back, or as near as it can, if it has been lost since. */
export function holdFocus() {
  const path = [];
  for (let it = document.activeElement; it?.closest("main"); it = it.parentElement) path.push(it);
  // A row that has moved to another list, or gone, leaves the focus to the one that followed it.
  const row = document.activeElement?.closest("main li");
  const neighbours = [row?.nextElementSibling, row?.previousElementSibling];
  const successor = (gone, place) =>
    [...(path[place + 1]?.children ?? [])].find(
      ({ dataset: { key } }) => key !== undefined && key === gone.dataset.key,
    );
  return () => {
    const { activeElement, body } = document;
    if (activeElement !== body && activeElement.checkVisibility()) return;
    const candidates = path.flatMap((element, place) => [
      element,
      successor(element, place),
      ...(element === row ? neighbours : []),
    ]);
    const nearest = candidates.find((element) => element?.checkVisibility());
    if (nearest?.tabIndex < 0) nearest.tabIndex = -1;
    nearest?.focus({ preventScroll: true });
  };
}

/** For an `ondismiss` attribute. Escape goes outwards from the focus until a `close` returns true. */
export const closes = (close) => (event) => close() && event.stopPropagation();

addEventListener("click", dropSlips, { capture: true });
addEventListener("pointermove", (event) => {
  if (lastClick && !isNear(event)) lastClick = null;
});
addEventListener("keydown", ({ key, target, isComposing }) => {
  if (key !== "Escape" || isComposing || target.closest("dialog")) return;
  target.dispatchEvent(new Event("dismiss", { bubbles: true }));
});
