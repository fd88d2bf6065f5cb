// The page's own words, which follow the language of the conversation.

const wordings = JSON.parse(document.body.dataset.wordings);
const wanted = [new URLSearchParams(location.search).get("language") ?? "", ...navigator.languages];

// The site's choice or else the browser's, if the bot has that language.
export const preferred = wanted.map((tag) => tag.toLowerCase().split(/[-_]/)[0]).find((code) => Object.hasOwn(wordings, code));

// A key such as "desks billing" names an entry within another.
export function word(key, values = {}) {
  const text = key.split(" ").reduce((within, name) => within?.[name], wordings[document.documentElement.lang]);
  return text?.replace(/\{(\w+)\}/g, (part, name) => values[name] ?? part);
}

export function speak(language) {
  if (Object.hasOwn(wordings, language)) document.documentElement.lang = language;
  for (const each of document.querySelectorAll("[data-word]")) say(each, word(each.dataset.word));
  for (const each of document.querySelectorAll("[data-label]")) each.ariaLabel = word(each.dataset.label);
  document.getElementById("text").placeholder = word("placeholder");
}

// A live region that is given the same words again would read them again.
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
