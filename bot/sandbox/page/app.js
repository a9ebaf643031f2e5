// The workspace: it draws the screen that the server streams, and sends back what the person does.
import { draw, h, mrkdwn } from "./blocks.js";

const $ = (selector) => document.querySelector(selector);
const place = { user: "UALICE", channel: "CGENERAL", thread: "", home: false };
let screen, stream;
// expecting is the newest message at the moment of a request, whose thread is opened when it appears.
let expecting = null;
const expectThread = () => (expecting = screen.messages[place.channel]?.at(-1)?.ts ?? "");

function toast(text) {
  $("#toast").textContent = text[0].toUpperCase() + text.slice(1);
  $("#toast").showPopover();
}

async function send(gesture) {
  const response = await fetch(`/page/gesture/${place.user}`, { method: "POST", body: JSON.stringify(gesture) }).catch(() => null);
  if (!response?.ok) toast(response ? await response.text() : "The sandbox has stopped.");
  return response?.ok;
}

function go(change) {
  Object.assign(place, change);
  expecting = null;
  document.body.classList.remove("menu");
  if (change.home) send({ kind: "home" });
  render();
}

function frame(dialog, { title, body, close, submit, onclose, onsubmit }) {
  const form = h("form", {}, h("h1", {}, title), h("div.blocks", {}, body), h("footer", {},
    h("button.button", { type: "button", onclick: onclose }, close ?? "Close"), submit && h("button.button.primary", {}, submit)));
  form.onsubmit = (event) => { event.preventDefault(); onsubmit(form); };
  dialog.oncancel = onclose;
  dialog.replaceChildren(form);
  dialog.showModal();
}

// sceneFor returns what blocks need in order to be drawn and clicked.
function sceneFor(target) {
  const act = (element, value) => {
    const click = () => {
      if (element.action_id === "deepen") expectThread();
      send({ ...target, action: element.action_id, values: [value] });
    };
    const ask = element.confirm, dialog = $("#confirm");
    if (!ask) return click();
    frame(dialog, {
      title: ask.title.text, body: h("p", {}, draw(ask.text, screen)), close: ask.deny.text, submit: ask.confirm.text,
      onclose: () => dialog.close(), onsubmit: () => { dialog.close(); click(); },
    });
  };
  return { ...screen, act };
}

// Kana mark a text as Japanese, so that the browser chooses Japanese glyphs and line breaks.
const languageOf = (content) => (/[\u3040-\u30ff]/.test(JSON.stringify(content)) ? "ja" : "en");

function drawMessage(m, inThread) {
  const author = screen.users.find((user) => user.id === m.user), target = { channel: m.channel, ts: m.ts };
  const scene = sceneFor({ kind: "click", ...target }), openThread = () => go({ thread: m.ts });
  const time = new Date(m.ts * 1000).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  return h(m.only_for ? "article.ephemeral" : "article", { lang: languageOf(m) },
    author?.is_bot ? h("img.avatar", { src: "/page/icon.svg", alt: "" }) : h("span.avatar", {}, author?.name[0]),
    h("div.content", {},
      h("div.byline", {}, h("b", {}, author?.name), author?.is_bot && h("span.badge", {}, "APP"), h("time", {}, time),
        m.only_for && h("small", {}, "Only visible to you")),
      h("div.blocks", {}, m.blocks?.length ? draw(m.blocks, scene) : m.text && h("p", {}, mrkdwn(m.text, scene))),
      m.files && h("div.files", {}, m.files.map((file) => h("a.file", { href: `/page/files/${file.id}`, download: file.name },
        h("span.type", {}, file.filetype), h("span", {}, h("b", {}, file.name), h("small", {}, `${Math.ceil(file.size / 1000)} kB · Download`))))),
      !inThread && m.reply_count > 0 && h("button.replies", { onclick: openThread }, m.reply_count === 1 ? "1 reply" : `${m.reply_count} replies`)),
    !m.only_for && h("div.tools", {}, !inThread && h("button", { onclick: openThread }, "Reply in thread"),
      (screen.shortcuts ?? []).map((s) => h("button.shortcut", { onclick: () => send({ kind: "shortcut", action: s.callback_id, ...target }) }, s.name))));
}

// fill redraws only the messages that changed, so that selection and scrolling survive.
function fill(list, key, messages, inThread) {
  const arrived = list.key !== key, atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 80;
  const drawn = new Map([...list.children].map((node) => [node.source, node]));
  const nodes = messages.map((m) => {
    const source = JSON.stringify(m);
    return drawn.get(source) ?? Object.assign(drawMessage(m, inThread), { source });
  });
  if (!nodes.length && !inThread) nodes.push(welcome());
  [...list.children].filter((node) => !nodes.includes(node)).forEach((node) => node.remove());
  nodes.forEach((node, i) => list.children[i] === node || list.insertBefore(node, list.children[i] ?? null));
  if (arrived || atEnd) list.scrollTop = list.scrollHeight;
  list.key = key;
}

function welcome() {
  const box = $("#channel textarea");
  const example = (text, what) => h("button", { onclick: () => { box.value = text; box.focus(); } }, h("code", {}, text), h("small", {}, what));
  return h("div.welcome", {}, h("img", { src: "/page/icon.svg", alt: "" }), h("h2", {}, "Try Dossier"),
    h("p", {}, "This is the real bot, with your model and sources. Only Slack is simulated."),
    example(`${screen.command} tidal power`, "An outline to approve, then a cited report"),
    example("@Dossier When did the first tidal power station open?", "A short answer, with a source for each hop"),
    example(`${screen.command} help`, "Everything else"));
}

// changed reports whether a node is yet to show this content, and notes that it will.
function changed(node, content) {
  const source = JSON.stringify(content);
  return node.source !== source && (node.source = source);
}

function drawModal() {
  const dialog = $("#modal"), view = screen.modal;
  if (changed(dialog, view?.hash ?? "")) {
    dialog.close();
    if (!view) return;
    dialog.lang = languageOf(view);
    frame(dialog, {
      title: view.title.text, body: draw(view.blocks, sceneFor({ kind: "act" })), close: view.close?.text, submit: view.submit?.text,
      onclose: () => send({ kind: "close" }),
      onsubmit: (form) => send({ kind: "submit", values: [...form.querySelectorAll(".input :is(input, textarea, select)")].map((field) => field.value) }),
    });
  }
  for (const field of dialog.querySelectorAll(".input")) field.querySelector(".error").textContent = view?.errors?.[field.dataset.block] ?? "";
}

function drawSidebar() {
  if (!changed($("nav"), [place.user, place.channel, screen.channels])) return;
  const entry = (c) => h(c.id === place.channel ? "button.current" : "button", { id: c.id, onclick: () => go({ channel: c.id, thread: "", home: false }) },
    c.is_im ? h("img", { src: "/page/icon.svg", alt: "" }) : h("span", {}, "#"), c.name ?? "Dossier",
    h("small", {}, c.is_private && "private", c.is_ext_shared && "external"));
  $("#channels").replaceChildren(...screen.channels.filter((c) => !c.is_im).map(entry));
  $("#apps").replaceChildren(...screen.channels.filter((c) => c.is_im).map(entry));
  $("#me").replaceChildren(...screen.users.filter((u) => !u.is_bot).map((u) =>
    h("option", { value: u.id, selected: u.id === place.user }, u.name, u.is_restricted && " (guest)", u.is_stranger && " (external)")));
}

function render() {
  const channel = screen.channels.find((c) => c.id === place.channel) ?? screen.channels.findLast((c) => !c.is_im);
  const messages = screen.messages[(place.channel = channel.id)] ?? [];
  const roots = messages.filter((m) => !m.thread_ts || m.thread_ts === m.ts);
  const fresh = expecting !== null && roots.find((m) => m.ts > expecting && m.reply_count);
  if (fresh) return go({ thread: fresh.ts });
  const thread = messages.filter((m) => m.ts === place.thread || m.thread_ts === place.thread);

  document.body.classList.toggle("threaded", thread.length > 0);
  document.body.classList.toggle("direct", channel.is_im);
  document.body.classList.toggle("home", channel.is_im && place.home);
  $("#title").textContent = channel.is_im ? "Dossier" : `# ${channel.name}`;
  $("#channel textarea").placeholder = `${screen.command} a topic, or ask @Dossier`;
  drawSidebar();
  fill($("#channel .messages"), place.channel, roots, false);
  fill($("#thread .messages"), place.thread, thread, true);
  if (changed($("#home"), screen.home)) $("#home").replaceChildren(h("div.blocks", { lang: languageOf(screen.home) }, draw(screen.home.blocks, sceneFor({ kind: "act", home: true }))));
  drawModal();
}

const base64 = (file) => new Promise((resolve, reject) => {
  const reader = Object.assign(new FileReader(), { onerror: reject, onload: () => resolve(reader.result.split(",")[1] ?? "") });
  reader.readAsDataURL(file);
});

function addComposer(pane, inThread) {
  const form = $("#composer").content.firstElementChild.cloneNode(true);
  const box = form.querySelector("textarea"), picker = form.querySelector("input");
  box.placeholder = "Reply…";
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return; // Enter also confirms a Japanese conversion
    event.preventDefault();
    form.requestSubmit();
  };
  picker.onchange = () => (form.querySelector(".attached").textContent = [...picker.files].map((file) => file.name).join(", "));
  form.querySelector(".mention-bot").onclick = () => { box.value = `@Dossier ${box.value}`; box.focus(); };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const text = box.value, chosen = [...picker.files];
    if (!text.trim() && !chosen.length) return;
    form.reset();
    picker.onchange();
    if (!inThread) expectThread();
    const files = await Promise.all(chosen.map(async (file) => ({ name: file.name, data: await base64(file) })));
    if (!(await send({ kind: "type", channel: place.channel, thread: inThread ? place.thread : "", text, files }))) box.value = text;
    pane.querySelector(".messages").scrollTop = 1e9;
  };
  pane.append(form);
}

// follow opens a link to a message of this workspace, and reports whether it was one.
function follow(url) {
  const [, channel, seconds, micros] = (url.origin === location.origin && url.pathname.match(/^\/archives\/(\w+)\/p(\d+)(\d{6})$/)) || [];
  if (channel) Object.assign(place, { channel, thread: url.searchParams.get("thread_ts") ?? `${seconds}.${micros}`, home: false });
  return Boolean(channel);
}

function connect() {
  stream?.close();
  stream = new EventSource(`/page/screen/${place.user}`);
  stream.onmessage = (event) => { screen = JSON.parse(event.data); render(); };
  stream.onerror = () => toast("The sandbox has stopped. Start it again with: dossier sandbox");
  stream.onopen = () => $("#toast").hidePopover();
}

addComposer($("#channel"), false);
addComposer($("#thread"), true);
$("#menu").onclick = () => document.body.classList.toggle("menu");
$("#close-thread").onclick = () => go({ thread: "" });
$("#home-tab").onclick = () => go({ home: true, thread: "" });
$("#messages-tab").onclick = () => go({ home: false });
$("#me").onchange = (event) => { Object.assign(place, { user: event.target.value, home: false }); connect(); };
document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a");
  if (!anchor || !follow(new URL(anchor.href))) return;
  event.preventDefault();
  render();
});
follow(new URL(location));
connect();
