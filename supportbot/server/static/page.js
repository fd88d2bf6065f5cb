// Puts a conversation on the screen.

import { Conversation } from "./conversation.js";

const $ = (id) => document.getElementById(id);
const TOKEN = `supportbot ${location.pathname}`;

// Any site can name a window that it opens, but only the allowed origins can put this page in a frame.
const customerToken = window.parent !== window && window.name.startsWith("token:") ? window.name.slice(6) : null;

// A browser may deny a frame its storage. The chat then works until the page is left.
function storage(kind) {
  try {
    return window[kind];
  } catch {
    return null;
  }
}

let conversation;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function bubble(kind, who, text) {
  const label = Object.assign(element("p", kind === "own" ? "unseen" : "who"), { textContent: who });
  const words = Object.assign(element("p", "words"), { textContent: text, dir: "auto" });
  return element("div", `message ${kind}`, label, words);
}

function replyBubble({ agent, text }) {
  if (agent === "human") return bubble("person", "Support team", text);
  const desk = agent[0].toUpperCase() + agent.slice(1).replaceAll("_", " ");
  return bubble("bot", agent === "triage" ? "Assistant" : `${desk} assistant`, text);
}

// Any other scheme could run a script or start a program.
function articleLinks({ articles }) {
  const linked = articles.filter(({ url }) => /^https?:\/\//i.test(url));
  return [...new Map(linked.map(({ url, title }) => [url, title]))].map(([href, title]) => {
    const link = Object.assign(element("a", "", `Read “${title}”`), { href, target: "_blank", rel: "noreferrer" });
    return element("p", "article", link);
  });
}

function announce(bubbles) {
  for (const { firstChild: who, lastChild: words } of bubbles) {
    const line = Object.assign(element("p", ""), { textContent: `${who.textContent}: ${words.textContent}` });
    $("announcer").append(line);
    setTimeout(() => line.remove(), 10_000);
  }
}

// Someone who has scrolled up to read is left where they are.
function keepingUp(change) {
  const transcript = $("transcript");
  const atEnd = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 80;
  change();
  if (atEnd) transcript.scrollTop = transcript.scrollHeight;
}

// A live region that is given the same words again would read them again.
function say(id, text) {
  if ($(id).textContent !== text) keepingUp(() => ($(id).textContent = text));
}

let hasJoined = false;

function showOwner({ with_person: withPerson, replies }) {
  hasJoined = withPerson && (hasJoined || replies.some((reply) => reply.agent === "human"));
  document.body.classList.toggle("with-person", withPerson);
  say("owner", hasJoined ? "With a person" : withPerson ? "Waiting for a person" : "Automated assistant");
}

function showWorking() {
  $("working").hidden = !$("outbox").firstChild || document.body.classList.contains("with-person");
}

let latestOptions = [];
let isCaughtUp = false; // a hidden or disconnected tab may have missed a turn
let shownOptions = null;

// On a touch screen, focusing the box would cover the reply with the keyboard.
function focusAfterOptions() {
  $(matchMedia("(pointer: coarse)").matches ? "transcript" : "text").focus({ preventScroll: true });
}

function optionButton({ label, text }) {
  const button = Object.assign(element("button", "", label), { type: "button", dir: "auto" });
  button.addEventListener("click", (event) => {
    // The reply can come between the halves of a double click, and put the next question's Yes under the mouse.
    if (event.detail > 1 || !button.isConnected) return;
    focusAfterOptions();
    send(text, { wasTyped: false });
  });
  return button;
}

function showOptions() {
  const options = isCaughtUp && !$("outbox").firstChild && !$("text").disabled ? latestOptions : [];
  if (options === shownOptions) return;
  shownOptions = options;
  if ($("options").contains(document.activeElement)) focusAfterOptions();
  keepingUp(() => {
    $("options").replaceChildren(...options.map(optionButton));
    $("options").hidden = !options.length;
  });
}

// The server doesn't keep these, so the tab does: a code has to outlast a reload.
function demoBubbles(turn) {
  if (turn.demo_notes) storage("sessionStorage")?.setItem(turn.id, JSON.stringify(turn.demo_notes));
  const notes = turn.demo_notes ?? JSON.parse(storage("sessionStorage")?.getItem(turn.id) ?? "[]");
  return notes.map((note) => bubble("demo", note.title, note.text));
}

function setLocked(reason) {
  say("notice", reason);
  for (const control of document.querySelectorAll("#composer *, .suggestions *")) control.disabled = Boolean(reason);
  showOptions();
}

const view = {
  started(token) {
    storage("localStorage")?.setItem(TOKEN, token);
    $("new").hidden = false;
  },

  turn(turn, isHistory) {
    const pending = $(`sending-${turn.id}`);
    const replies = turn.replies.map(replyBubble);
    const own = turn.text === null ? [] : [bubble("own", "You", turn.text)];
    const shown = element("div", "", ...own, ...replies, ...articleLinks(turn), ...(pending ? [] : demoBubbles(turn)));
    shown.id = `turn-${turn.id}`;
    latestOptions = turn.options;
    keepingUp(() => {
      pending?.remove();
      $("turns").append(shown);
      showOwner(turn);
      showWorking();
      showOptions();
    });
    const labels = latestOptions.map(({ label }) => label).join("; ");
    if (pending || !isHistory) announce(labels ? [...replies, bubble("bot", $("options").ariaLabel, labels)] : replies);
  },

  erased() {
    $("turns").replaceChildren();
  },

  reachable(isReachable) {
    if (!isReachable) say("notice", "The connection is lost. Trying again…");
    else if (!$("text").disabled) say("notice", "");
    isCaughtUp = isReachable && !document.hidden;
    showOptions();
  },

  delayed(error) {
    const cause = error.status === 429 ? "That's a lot of messages at once." : "Your message hasn't got through yet.";
    say("notice", `${cause} Trying again…`);
  },

  lockedOut(error) {
    if (customerToken) setLocked("Your sign-in has expired. Reload the page to carry on.");
    else if (error.code === "bad_token") startAnew();
    else setLocked("Please sign in to chat with us.");
  },
};

async function send(text, { wasTyped = true } = {}) {
  const sentIn = conversation;
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const pending = Object.assign(bubble("own", "You", text), { id: `sending-${id}` });
  $("outbox").append(pending);
  showWorking();
  showOptions();
  $("transcript").scrollTop = $("transcript").scrollHeight;
  try {
    const notes = demoBubbles(await sentIn.send(text, id));
    keepingUp(() => $(`turn-${id}`)?.append(...notes));
    announce(notes);
  } catch (error) {
    if (sentIn !== conversation) return;
    if (wasTyped) $("text").value ||= text;
    if ([401, 403].includes(error.status)) view.lockedOut(error);
    else say("notice", `Not sent. ${error.message}`);
  } finally {
    pending.remove();
    showWorking();
    showOptions();
  }
}

function start(token) {
  conversation?.close();
  latestOptions = [];
  for (const id of ["turns", "outbox"]) $(id).replaceChildren();
  showOwner({ with_person: false });
  showWorking();
  setLocked(customerToken || "guests" in document.body.dataset ? "" : "Please sign in to chat with us.");
  $("new").hidden = !token || Boolean(customerToken); // the company's site chooses a signed-in customer's conversation
  conversation = new Conversation(token, view);
  followIfVisible();
}

function startAnew() {
  storage("localStorage")?.removeItem(TOKEN);
  start(null);
  $("text").focus();
}

$("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = $("text").value.trim().toWellFormed();
  $("text").value = "";
  $("text").focus();
  if (text) send(text);
});

$("text").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("composer").requestSubmit();
});

for (const suggestion of document.querySelectorAll(".suggestions button")) {
  suggestion.addEventListener("click", () => {
    send(suggestion.textContent);
    $("text").focus();
  });
}

$("new").addEventListener("click", () => {
  $("leave").returnValue = "";
  $("leave").showModal();
});
$("leave").addEventListener("close", () => $("leave").returnValue && startAnew());

// Another tab has started a conversation, or left one.
addEventListener("storage", (event) => event.key === TOKEN && !customerToken && start(event.newValue));

// A browser has only six HTTP/1.1 connections to a server, so a hidden tab gives up its stream.
function followIfVisible() {
  isCaughtUp = false;
  showOptions();
  if (document.hidden) conversation.unfollow();
  else conversation.follow();
}
document.addEventListener("visibilitychange", followIfVisible);

start(customerToken ?? storage("localStorage")?.getItem(TOKEN));
if (window.parent === window) $("text").focus(); // in a frame, the focus is the company's page's
