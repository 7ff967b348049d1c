/** Strings become text nodes, never markup. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const spans = (text) => text.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));

function block(text) {
  if (text.startsWith("```")) return element("pre", { tabIndex: 0 }, text.slice(4, -4));
  if (!text.startsWith("- ")) return element("p", {}, spans(text));
  return element("ul", {}, text.split("\n").map((item) => element("li", {}, spans(item.slice(2)))));
}

/** Paragraphs, lists and examples, with `code` set as code. */
export function prose(text) {
  return text ? text.split("\n\n").map(block) : [];
}
