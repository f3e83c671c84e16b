// Builds elements. A string only ever becomes a text node, so mail cannot become markup.

/** Replaces the content. Lists are flattened, and `false`, `null` and `undefined` are left out. */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return parent;
}

function build(namespace, tag, ...children) {
  const element = document.createElementNS(namespace, tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy forbids a `style` attribute.
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, children);
}

const builders = (namespace) =>
  new Proxy({}, { get: (_, tag) => build.bind(null, namespace, tag) });

/** `html.p({ class: "note" }, "text", child)`; the attributes are optional. */
export const html = builders("http://www.w3.org/1999/xhtml");
export const svg = builders("http://www.w3.org/2000/svg");

const drawnFrom = new WeakMap();

/**
 * Makes the children of `parent` show `items`, and rebuilds only those that have changed, or passes
 * them to `update`. One in which somebody is typing, or has a link to follow, is only marked as stale.
 */
export function keyed(parent, items, key, build, update) {
  const spare = new Map([...parent.children].map((child) => [child.dataset.key, child]));
  const isInUse = (child) => child.querySelector("form, .panel:not([hidden]) a");
  const wanted = items.map((item) => {
    const [name, source] = [`${key(item)}`, JSON.stringify(item)];
    let child = spare.get(name);
    if (child && (update || isInUse(child) || drawnFrom.get(child) === source)) spare.delete(name);
    else drawnFrom.set((child = build(item)), source);
    child.dataset.key = name;
    child.toggleAttribute("data-stale", !update && drawnFrom.get(child) !== source);
    update?.(child, item);
    return child;
  });
  spare.forEach((child) =>
    isInUse(child) ? child.toggleAttribute("data-stale", true) : child.remove(),
  );
  // Moving an element takes the focus from it.
  const focused = document.activeElement;
  let next = parent.firstElementChild;
  for (const child of wanted) {
    while (next && !wanted.includes(next)) next = next.nextElementSibling;
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
  if (parent.contains(focused) && focused !== document.activeElement) focused.focus({ preventScroll: true });
  return parent;
}

export function debounced(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 150);
  };
}

/** A box that is drawn anew for each width, so that a chart's text keeps its size. */
export function responsive(draw) {
  const box = html.div();
  let drawn = 0;
  new ResizeObserver(
    ([
      {
        contentRect: { width },
      },
    ]) => {
      if (width > 0 && width !== drawn)
        requestAnimationFrame(() => fill(box, draw((drawn = width))));
    },
  ).observe(box);
  return box;
}

/** For a chart, which has its height only once it has been drawn for its width. */
export function bringIntoView(element) {
  const scroll = () => element.scrollIntoView({ block: "nearest" });
  requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(scroll)));
}
