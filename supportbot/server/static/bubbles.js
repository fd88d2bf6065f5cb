// The parts of a transcript. Text only ever goes in as text.

import { word } from "./wording.js";

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function bubble(kind, who, text, articles = []) {
  const label = Object.assign(element("p", kind === "own" ? "unseen" : "who"), { textContent: who });
  const words = Object.assign(element("p", "words", ...(kind === "own" ? [text] : linked(text, articles))), { dir: "auto" });
  return element("div", `message ${kind}`, label, words);
}

export function replyBubble({ agent, text }, articles) {
  if (agent === "human") return bubble("person", word("staff"), text);
  const who = agent === "triage" ? word("assistant") : word("desk", { desk: word(`desks ${agent}`) ?? agent });
  return bubble("bot", who[0].toUpperCase() + who.slice(1), text, articles);
}

function link(href, text) {
  return Object.assign(element("a", "", text), { href, target: "_blank", rel: "noreferrer" });
}

// Any other scheme could run a script. The punctuation after an address is the sentence's.
function linked(text, articles) {
  const titles = new Map(articles.map(({ url, title }) => [url, word("read_article", { title })]));
  const parts = text.split(/(https?:\/\/[^\s<>"，。]*[^\s<>".,;:!?'”’)\]，。])/i);
  return parts.map((part, index) => (index % 2 ? link(part, titles.get(part) ?? part) : part));
}

export function timeOf({ at }) {
  const when = new Date(at);
  const day = when.toDateString() === new Date().toDateString() ? {} : { month: "short", day: "numeric" };
  const { lang } = document.documentElement; // The browser's own variety of it knows the region's clock.
  const text = when.toLocaleString(navigator.languages.find((tag) => tag.startsWith(lang)) ?? lang, { ...day, hour: "numeric", minute: "2-digit" });
  return Object.assign(element("time", "", text), { dateTime: at });
}
