/** Strings become text nodes, never markup. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** Paragraphs, with `code` set as code. */
export function prose(text) {
  const spans = (paragraph) => paragraph.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));
  return text ? text.split("\n\n").map((paragraph) => element("p", {}, spans(paragraph))) : [];
}
