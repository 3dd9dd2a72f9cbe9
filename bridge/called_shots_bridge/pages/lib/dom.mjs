/**
 * A minimal virtual DOM: `h` describes elements, and `render` applies the difference from the last render.
 * Focus, scroll position and unsaved input survive an update. A string is always text, never markup.
 */

/**
 * @typedef {Record<string, any>} Props Attributes, `on…` handlers, `style` as CSS properties, and a `key`.
 * @typedef {{ tag: string, props: Props, children: Child[], build?: () => Element }} VirtualElement
 * @typedef {VirtualElement | string | number | false | null | undefined | readonly any[]} Child
 */

/** The key and props of each node's last render. @type {WeakMap<Node, { key: string, props: Props }>} */
const renderState = new WeakMap();

/** Describe an element, as in `h("button.primary", { onclick }, "Roll")`.
 * @param {string} selector @param {Props} props
 * @param {Child[]} children @returns {VirtualElement} */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const className = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: className ? { ...props, class: className } : props, children };
}

/** Embed the element that `build` returns. `build` is called again only when `key` changes.
 * @param {string} key @param {() => Element} build @returns {VirtualElement} */
export const embedElement = (key, build) => ({ tag: "island", props: { key }, children: [], build });

/** Update the child nodes of `parent` to match `children`. @param {Element} parent @param {Child[]} children */
export function render(parent, ...children) {
  const keyedChildren = flattenChildren(children, "");
  const existingNodes = new Map([...parent.childNodes].map((node) => [renderState.get(node)?.key, node]));
  const nodes = keyedChildren.map(([key, child]) => existingNodes.get(key) ?? createNode(child));
  const retainedNodes = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!retainedNodes.has(node)) node.remove();
  let nextNode = parent.firstChild;
  for (const [i, node] of nodes.entries()) {
    if (node === nextNode) nextNode = node.nextSibling;
    else parent.insertBefore(node, nextNode);
    updateNode(node, ...keyedChildren[i]);
  }
}

/** Pair each child with its key, which defaults to its index. An omitted child still occupies an index.
 * @param {readonly Child[]} children @param {string} path @returns {[string, VirtualElement | string][]} */
function flattenChildren(children, path) {
  return children.flatMap((child, i) => {
    if (Array.isArray(child)) return flattenChildren(child, `${path}${i}.`);
    if (child === false || child === null || child === undefined || child === "") return [];
    if (typeof child !== "object") return [[`${path}${i}`, String(child)]];
    const { tag, props } = /** @type {VirtualElement} */ (child);
    return [
      [
        `${path}${tag}:${props.key === undefined ? i : `=${props.key}`}`,
        /** @type {VirtualElement} */ (child),
      ],
    ];
  });
}

/** @param {VirtualElement | string} child @returns {ChildNode} */
function createNode(child) {
  if (typeof child === "string") return document.createTextNode("");
  return child.build?.() ?? document.createElement(child.tag);
}

/** @param {ChildNode} node @param {string} key @param {VirtualElement | string} child */
function updateNode(node, key, child) {
  const previousProps = renderState.get(node)?.props;
  renderState.set(node, { key, props: typeof child === "string" ? {} : child.props });
  if (typeof child === "string") {
    if (node.nodeValue !== child) node.nodeValue = child;
  } else if (!child.build) {
    const element = /** @type {HTMLElement} */ (node);
    render(element, ...child.children); // before the props, because a select's `value` needs its option
    for (const name of Object.keys({ ...previousProps, ...child.props })) {
      if (name !== "key" && previousProps?.[name] !== child.props[name])
        setProp(element, name, child.props[name]);
    }
  }
}

/** @param {HTMLElement} element @param {string} name @param {any} value */
function setProp(element, name, value) {
  if (name === "style") {
    for (const [property, propertyValue] of Object.entries(value ?? {}))
      element.style.setProperty(property, propertyValue);
  } else if (name === "value") {
    const isBeingEdited = element.matches("input:focus, textarea:focus");
    if (!isBeingEdited) Object.assign(element, { value: value ?? "" });
  } else if (name === "checked" || name.startsWith("on")) {
    Object.assign(element, { [name]: value ?? null });
  } else if (value === undefined || value === null || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
}
