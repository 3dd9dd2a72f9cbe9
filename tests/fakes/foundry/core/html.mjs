// The allow-lists follow CONST.ALLOWED_HTML_TAGS, ALLOWED_HTML_ATTRIBUTES and ALLOWED_URL_SCHEMES, without
// Foundry's custom elements. They exclude SVG, <style>, <script> and event handlers.
const splitWords = (text) => text.trim().split(/\s+/);

const ALLOWED_TAGS =
  splitWords(`header main section article aside nav footer div address h1 h2 h3 h4 h5 h6 hr br p
  blockquote summary details span code pre a label abbr cite mark q ruby rp rt small time var kbd samp dfn sub
  sup strong em b i u s del ins ol ul li dl dd dt menu table thead tbody tfoot tr th td col colgroup form input
  select option button datalist fieldset legend meter optgroup progress textarea output figure figcaption
  caption img video map area track picture source audio iframe`);

const ALLOWED_ATTRIBUTES = {
  "*": `class id title style draggable tabindex dir hidden inert role is lang popover autocapitalize
    autocorrect autofocus contenteditable spellcheck translate`,
  a: "href name target rel",
  button: "disabled name type value",
  col: "span",
  colgroup: "span",
  details: "open",
  fieldset: "disabled",
  form: "name",
  img: "height src width usemap sizes srcset alt",
  input:
    "checked disabled name value placeholder type alt height list max min readonly size src step width required",
  label: "for",
  li: "value",
  meter: "value min max low high optimum",
  ol: "reversed start type",
  optgroup: "disabled label",
  option: "disabled selected label value",
  output: "for form name",
  progress: "max value",
  select: "name disabled multiple size required",
  table: "border",
  td: "colspan headers rowspan",
  textarea: "rows cols disabled name readonly wrap required",
  th: "abbr colspan headers rowspan scope sorted",
  time: "datetime",
};

function isAttributeAllowed(tag, { name, value }) {
  if (/^(data|aria)-/.test(name)) return true;
  if (!splitWords(`${ALLOWED_ATTRIBUTES["*"]} ${ALLOWED_ATTRIBUTES[tag] ?? ""}`).includes(name)) return false;
  return (
    !["href", "src"].includes(name) || /^(https?|data|mailto):$/.test(URL.parse(value, location)?.protocol)
  );
}

function createTemplate(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html });
}

export function cleanHTML(html) {
  const template = createTemplate(html);
  for (const element of template.content.querySelectorAll("*")) {
    const tag = element.localName;
    if (["script", "style"].includes(tag)) element.remove();
    else if (!ALLOWED_TAGS.includes(tag)) element.replaceWith(...element.childNodes);
    for (const attribute of [...element.attributes]) {
      if (!isAttributeAllowed(tag, attribute)) element.removeAttribute(attribute.name);
    }
  }
  return template.innerHTML;
}

/** Parse `html` into an element, or into an HTMLCollection if it has several roots. */
export function parseHTML(html) {
  const { children } = document.importNode(createTemplate(html).content, true);
  return children.length > 1 ? children : children[0];
}
