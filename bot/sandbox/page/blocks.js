// Block Kit as DOM nodes. All text goes in as text nodes: nothing here parses HTML.

// h makes an element from "tag.class.class", its properties and its children.
export function h(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function link(url, label) {
  if (!/^https?:\/\//i.test(url)) return label;
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, label);
}

const unescape = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

// The scene gives the renderers the workspace (users, channels) and act(element, value), which reports a click.
function mention(sign, id, scene) {
  const named = (sign === "@" ? scene.users : scene.channels).find((entry) => entry.id === id);
  return h("span.mention", {}, sign + (named?.name ?? "private"));
}

// mrkdwn draws Slack's markup. As in Slack, a style needs a space or ASCII punctuation on its outside.
export function mrkdwn(text, scene) {
  const marks = /(<[^<>\n]+>|`[^`\n]+`|(?<=^|[\s(])(?:\*[^*\n]+\*|_[^_\n]+_)(?=$|[\s.,:;!?)]))/;
  return text.split(marks).map((part, i) => {
    if (i % 2 === 0) return unescape(part);
    const inner = part.slice(1, -1);
    if (part[0] === "`") return h("code", {}, unescape(inner));
    if (part[0] !== "<") return h(part[0] === "*" ? "b" : "i", {}, mrkdwn(inner, scene));
    const [target, label = target] = inner.split("|");
    return /^[@#]/.test(target) ? mention(target[0], target.slice(1), scene) : link(unescape(target), unescape(label));
  });
}

function styled(node, style = {}) {
  for (const [name, tag] of Object.entries({ code: "code", bold: "b", italic: "i", strike: "s" })) {
    if (style[name]) node = h(tag, {}, node);
  }
  return node;
}

function channelSelect(element, scene) {
  const channels = scene.channels.filter((c) => !c.is_im && !(c.is_ext_shared && element.filter?.exclude_external_shared_channels));
  return h("select", {}, h("option", { value: "" }, element.placeholder?.text ?? ""),
    channels.map((c) => h("option", { value: c.id, selected: c.id === element.initial_conversation }, "# " + c.name)));
}

function input(block, scene) {
  const field = draw(block.element, scene);
  field.required = !block.optional;
  if (block.dispatch_action) {
    field.onkeydown = (event) => event.key === "Enter" && !event.isComposing && scene.act(block.element, field.value);
  }
  const label = h("label.input", {}, h("b", {}, draw(block.label, scene)), field, h("small", {}, draw(block.hint, scene)), h("small.error"));
  label.dataset.block = block.block_id ?? "";
  return label;
}

function button(element, scene) {
  const onclick = () => scene.act(element, element.value ?? "");
  const node = h("button.button", { type: "button", onclick }, draw(element.text, scene));
  if (element.style) node.classList.add(element.style);
  node.dataset.action = element.action_id;
  return node;
}

const renderers = {
  plain_text: (n) => unescape(n.text),
  mrkdwn: (n, scene) => mrkdwn(n.text, scene),
  raw_text: (n) => n.text,
  text: (n) => styled(n.text, n.style),
  link: (n) => styled(link(n.url, n.text ?? n.url), n.style),
  user: (n, scene) => mention("@", n.user_id, scene),
  channel: (n, scene) => mention("#", n.channel_id, scene),

  header: (n, scene) => h("h3", {}, draw(n.text, scene)),
  divider: () => h("hr"),
  context: (n, scene) => h("div.context", {}, n.elements.map((e) => h("span", {}, draw(e, scene)))),
  actions: (n, scene) => h("div.actions", {}, draw(n.elements, scene)),
  section: (n, scene) => h("div.section", {},
    h("div", {}, h("p", {}, draw(n.text, scene)), n.fields && h("div.fields", {}, n.fields.map((f) => h("p", {}, draw(f, scene))))),
    draw(n.accessory, scene)),
  table: (n, scene) => h("div.table", {}, h("table", {},
    n.rows.map((row, i) => h("tr", {}, row.map((cell) => h(i ? "td" : "th", {}, draw(cell, scene))))))),
  rich_text: (n, scene) => h("div.rich", {}, draw(n.elements, scene)),
  rich_text_section: (n, scene) => h("p", {}, draw(n.elements, scene)),
  rich_text_quote: (n, scene) => h("blockquote", {}, draw(n.elements, scene)),
  rich_text_preformatted: (n, scene) => h("pre", {}, draw(n.elements, scene)),
  rich_text_list: (n, scene) => h(n.style === "ordered" ? "ol" : "ul", { start: (n.offset ?? 0) + 1 },
    n.elements.map((item) => h("li", {}, draw(item, scene)))),

  input,
  button,
  plain_text_input: (n) => h(n.multiline ? "textarea" : "input",
    { value: n.initial_value ?? "", placeholder: n.placeholder?.text ?? "", maxLength: n.max_length ?? 3000 }),
  conversations_select: channelSelect,
};

// draw returns the nodes for a block, an element or a list of them. What it does not know, it shows as JSON.
export function draw(node, scene) {
  if (!node) return null;
  if (Array.isArray(node)) return node.map((child) => draw(child, scene));
  return Object.hasOwn(renderers, node.type) ? renderers[node.type](node, scene) : h("pre.unknown", {}, JSON.stringify(node));
}
