// Who is chatting, and what the browser keeps for them.

const GUEST_TOKEN = `supportbot ${location.pathname}`;
const UNSENT = `${GUEST_TOKEN} unsent `;

// A browser may deny a frame its storage. The chat then works until the page is left.
export function storage(kind) {
  try {
    return window[kind];
  } catch {
    return null;
  }
}

// Any site can name a window that it opens, but only the allowed origins can put this page in a frame.
const name = window.parent === window ? "" : window.name;

// A frame keeps its first name through reloads, whatever its site sets later. So a token is good for one load.
export const customerToken = name.startsWith("token:") ? name.slice(6) : null;
export const isSpent = name === "spent";
if (customerToken !== null) window.name = "spent";
if (name === "signed-out") {
  window.name = "";
  storage("sessionStorage")?.clear();
  storage("localStorage")?.removeItem(GUEST_TOKEN);
}

// For display and for filing drafts. Only the server can tell whether it is genuine.
export const grant = (() => {
  try {
    const payload = atob(customerToken.split(".")[0].replaceAll("-", "+").replaceAll("_", "/"));
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(payload, (byte) => byte.charCodeAt(0))));
  } catch {
    return null;
  }
})();

export const guestToken = {
  get: () => storage("localStorage")?.getItem(GUEST_TOKEN),
  set: (token) => storage("localStorage")?.setItem(GUEST_TOKEN, token),
  clear: () => storage("localStorage")?.removeItem(GUEST_TOKEN),
  // Another tab has started a conversation, or left one.
  onChange: (listener) => addEventListener("storage", (event) => event.key === GUEST_TOKEN && listener(event.newValue)),
};

// What has been typed and has not reached the server. It is filed by customer, so it outlasts their token.
const key = UNSENT + (grant ? `customer ${grant.customer}` : "guest");
export const unsent = {
  load() {
    const { draft = "", messages = [], conversation } = JSON.parse(storage("sessionStorage")?.getItem(key) ?? "{}");
    const isSame = conversation === grant?.conversation; // In another, a yes has seen no question.
    return { draft, messages: messages.map((message) => (isSame ? message : { ...message, turns_seen: 0 })) };
  },
  save(draft, messages) {
    if (!draft && !messages.length) storage("sessionStorage")?.removeItem(key);
    else storage("sessionStorage")?.setItem(key, JSON.stringify({ draft, messages, conversation: grant?.conversation }));
  },
};
