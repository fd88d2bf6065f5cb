// Puts a conversation on the screen.

import { bubble, element, replyBubble, timeOf } from "./bubbles.js";
import { Conversation } from "./conversation.js";
import { customerToken, grant, guestToken, isSpent, storage, unsent } from "./identity.js";
import { Scroller } from "./scrolling.js";
import { preferred, say, speak, word } from "./wording.js";

const $ = (id) => document.getElementById(id);
const isGuest = customerToken === null && !isSpent;
const LOCKED_OUT = ["expired_token", "bad_token", "unknown_customer", "no_guests"];

let conversation;
let outgoing = []; // The messages that have had no answer yet.
let staffTurns = [];
let turnsRead = 0;
const scroller = new Scroller($("transcript"), $("more").firstChild, noteReading);

// A reply counts as read once it has been on the screen. The site that embeds the chat hears how many have not.
function noteReading() {
  const latest = staffTurns.at(-1);
  if (latest > turnsRead && scroller.showsTheEnd && !document.hidden) {
    turnsRead = latest;
    conversation.markRead(latest).catch(() => {}); // The next catching up tries again.
  }
  const count = staffTurns.filter((number) => number > turnsRead).length;
  window.parent.postMessage({ supportbotUnread: count, unread: word("unread", { count }), close: word("close") }, "*");
}

function keepUnsent() {
  unsent.save($("text").value, outgoing);
}

function announce(bubbles) {
  for (const { firstChild: who, lastChild: words } of bubbles) {
    const line = Object.assign(element("p", ""), { textContent: `${who.textContent}: ${words.textContent}` });
    $("announcer").append(line);
    setTimeout(() => line.remove(), 10_000);
  }
}

let hasJoined = false;

function showOwner({ with_person: withPerson, replies, language }) {
  hasJoined = withPerson && (hasJoined || replies.some((reply) => reply.agent === "human"));
  document.body.classList.toggle("with-person", withPerson);
  $("owner").dataset.word = hasJoined ? "with_person" : withPerson ? "waiting" : "with_bot";
  speak(language);
}

function showWorking() {
  $("working").hidden = !$("outbox").firstChild || $("text").disabled || document.body.classList.contains("with-person");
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
    send(conversation.compose(text), { wasTyped: false });
  });
  return button;
}

function showOptions() {
  const options = isCaughtUp && !$("outbox").firstChild && !$("text").disabled ? latestOptions : [];
  if (options === shownOptions) return;
  shownOptions = options;
  if ($("options").contains(document.activeElement)) focusAfterOptions();
  $("options").replaceChildren(...options.map(optionButton));
  $("options").hidden = !options.length;
}

// The server doesn't keep these, so the tab does: a code has to outlast a reload.
function demoBubbles(turn) {
  if (turn.demo_notes) storage("sessionStorage")?.setItem(turn.id, JSON.stringify(turn.demo_notes));
  const notes = turn.demo_notes ?? JSON.parse(storage("sessionStorage")?.getItem(turn.id) ?? "[]");
  return notes.map((note) => bubble("demo", note.title, note.text));
}

function setLocked(reason) {
  $("loading").hidden ||= Boolean(reason);
  say($("notice"), reason);
  for (const control of document.querySelectorAll("#composer *, .suggestions *")) control.disabled = Boolean(reason);
  showOptions();
}

const view = {
  started(token) {
    guestToken.set(token);
    $("new").hidden = false;
  },

  turn(turn, isHistory) {
    const pending = $(`sending-${turn.id}`);
    showOwner(turn);
    const replies = turn.replies.map((reply) => replyBubble(reply, turn.articles));
    const own = turn.text === null ? [] : [bubble("own", word("you"), turn.text)];
    const notes = pending ? [] : demoBubbles(turn);
    const shown = element("div", "", ...own, ...replies, timeOf(turn), ...notes);
    shown.id = `turn-${turn.id}`;
    latestOptions = turn.options;
    if (turn.text === null && turn.replies.some((reply) => reply.agent === "human")) staffTurns.push(turn.number);
    pending?.remove();
    $("turns").append(shown);
    showWorking();
    showOptions();
    noteReading();
    const labels = latestOptions.map(({ label }) => label).join("; ");
    if (pending || !isHistory) announce(labels ? [...replies, bubble("bot", $("options").ariaLabel, labels)] : replies);
  },

  read(number) {
    turnsRead = number;
    noteReading();
  },

  erased() {
    [staffTurns, turnsRead] = [[], 0];
    $("turns").replaceChildren();
  },

  reachable(isReachable) {
    if (!isReachable) say($("notice"), word("offline"));
    else if (!$("text").disabled) say($("notice"), "");
    $("loading").hidden ||= isReachable;
    isCaughtUp = isReachable && !document.hidden;
    showOptions();
  },

  delayed(error) {
    say($("notice"), word(error.status === 429 ? "too_fast" : "delayed"));
  },

  lockedOut(error) {
    if (isGuest && error.code === "bad_token") startAnew();
    else setLocked(LOCKED_OUT.includes(error.code) ? word(error.code) : error.message);
  },
};

async function send(message, { wasTyped = true } = {}) {
  const sentIn = conversation;
  const pending = Object.assign(bubble("own", word("you"), message.text), { id: `sending-${message.id}` });
  outgoing.push(message);
  keepUnsent();
  $("outbox").append(pending);
  showWorking();
  showOptions();
  scroller.toEnd();
  try {
    const notes = demoBubbles(await sentIn.send(message));
    if (!$(`turn-${message.id}`)?.querySelector(".demo")) $(`turn-${message.id}`)?.append(...notes);
    announce(notes);
  } catch (error) {
    if (sentIn !== conversation) return;
    if (LOCKED_OUT.includes(error.code)) view.lockedOut(error);
    else say($("notice"), `${word("not_sent")} ${error.message}`);
    if (error.code === "expired_token") return; // It is sent once they have signed in again.
    if (wasTyped) $("text").value = [message.text, $("text").value].filter(Boolean).join("\n");
  }
  outgoing = outgoing.filter((each) => each !== message);
  keepUnsent();
  pending.remove();
  showWorking();
  showOptions();
}

function start(token) {
  conversation?.close();
  [latestOptions, outgoing, staffTurns, turnsRead] = [[], [], [], 0];
  for (const id of ["turns", "outbox"]) $(id).replaceChildren();
  $("loading").hidden = !token;
  showOwner({ with_person: false, language: preferred });
  showWorking();
  if (isSpent) setLocked(word("reload"));
  else if (!isGuest) setLocked(grant ? "" : word("bad_token"));
  else setLocked("guests" in document.body.dataset ? "" : word("no_guests"));
  $("new").hidden = !token || !isGuest; // The company's site chooses a signed-in customer's conversation.
  conversation = new Conversation(token, view, preferred);
  followIfVisible();
}

function startAnew() {
  guestToken.clear();
  $("text").value = "";
  start(null);
  keepUnsent();
  $("text").focus();
}

$("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = $("text").value.trim().toWellFormed();
  $("text").value = "";
  $("text").focus();
  if (text) send(conversation.compose(text));
});

$("text").addEventListener("input", keepUnsent);

$("text").addEventListener("paste", (event) => {
  const { value, selectionStart, selectionEnd, maxLength } = $("text");
  const length = value.length - (selectionEnd - selectionStart) + event.clipboardData.getData("text").length;
  if (length > maxLength) say($("notice"), word("cut_short", { count: maxLength.toLocaleString() }));
});

// The browser would go to the last link or button, however far up that is.
$("text").addEventListener("keydown", (event) => {
  if (event.key !== "Tab" || !event.shiftKey || !$("more").firstChild.hidden) return;
  const last = [...$("transcript").querySelectorAll("a, button")].at(-1);
  const isInView = last && last.getBoundingClientRect().top >= $("transcript").getBoundingClientRect().top;
  event.preventDefault();
  (isInView ? last : $("transcript")).focus({ preventScroll: !isInView });
});

$("text").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("composer").requestSubmit();
});

for (const suggestion of document.querySelectorAll(".suggestions button")) {
  suggestion.addEventListener("click", () => {
    send(conversation.compose(suggestion.textContent));
    $("text").focus();
  });
}

$("new").addEventListener("click", () => {
  $("leave").returnValue = "";
  $("leave").showModal();
});
$("leave").addEventListener("close", () => $("leave").returnValue && startAnew());

guestToken.onChange((token) => isGuest && start(token));

// A browser has only six HTTP/1.1 connections to a server, so a hidden tab gives up its stream.
function followIfVisible() {
  isCaughtUp = false;
  showOptions();
  if (document.hidden) conversation.unfollow();
  else conversation.follow();
}
document.addEventListener("visibilitychange", followIfVisible);

const { draft, messages } = unsent.load();
start(isGuest ? guestToken.get() : grant && customerToken);
document.body.classList.toggle("signed-in", !isGuest);
if (!$("text").disabled) {
  $("text").value = draft;
  for (const message of messages) send(message);
}
if (window.parent === window) $("text").focus(); // in a frame, the focus is the company's page's
