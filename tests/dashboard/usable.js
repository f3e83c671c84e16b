// Run in the page, it resolves to a list of what would trouble a user.

const shown = (selector) =>
  [...document.querySelectorAll(selector)].filter((it) =>
    it.checkVisibility({ visibilityProperty: true }),
  );
const name = (element) => element.outerHTML.slice(0, 120);

const isCut = (it) =>
  getComputedStyle(it).overflow !== "visible" &&
  (it.scrollWidth > it.clientWidth + 1 || it.scrollHeight > it.clientHeight + 1);
const isSmall = (it) => {
  const { width, height } = it.getBoundingClientRect();
  return Math.min(width, height) < 43.5;
};
const targets = "button, select, summary, nav a, .tick, input:not(.tick *)";

const faults = [
  ...shown("body :not(input, select, svg, svg *, .for-readers)")
    .filter(isCut)
    .map((it) => `cut: ${name(it)}`),
  ...shown(targets)
    .filter((it) => innerWidth < 500 && isSmall(it))
    .map((it) => `small: ${name(it)}`),
  ...(document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : []),
];
return axe
  .run({ resultTypes: ["violations"] })
  .then(({ violations }) => [
    ...faults,
    ...violations.map(({ id, nodes: [first] }) => `${id}: ${first.html} ${first.failureSummary}`),
  ]);
