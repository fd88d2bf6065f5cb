// Puts the chat on any allowed site, behind a launcher:
//   <script src="https://support.example.com/static/embed.js" data-token="…"></script>
// Styles are set through the DOM, so that a site's content security policy need not allow inline ones.

(() => {
  const script = document.currentScript;
  const page = new URL("..", script.src);
  page.searchParams.set("language", script.dataset.language ?? document.documentElement.lang);
  const label = script.dataset.label || "Support";

  function made(tag, properties, style) {
    const element = Object.assign(document.createElement(tag), properties);
    element.style.cssText = style;
    return element;
  }

  const floating = "position: fixed; right: 12px; z-index: 2147483000; box-shadow: 0 4px 20px #00000040;";
  const launcher = made(
    "button",
    { type: "button" },
    `${floating} bottom: 12px; height: 48px; padding: 0 20px; border: 0; border-radius: 24px; cursor: pointer;
     background: #4f46c8; color: #fff; font: 600 16px system-ui, sans-serif`,
  );
  const badge = made("span", {}, "margin-left: 8px; padding: 1px 8px; border-radius: 12px; background: #fff; color: #b3261e");
  let frame;
  let isOpen = false;
  let unread = 0;
  let words = { close: "Close" }; // The frame sends them in the conversation's language.

  function draw() {
    frame.style.display = isOpen ? "block" : "none";
    badge.textContent = unread;
    launcher.replaceChildren(isOpen ? words.close : label, ...(unread && !isOpen ? [badge] : []));
    launcher.ariaExpanded = isOpen;
    launcher.ariaLabel = unread && !isOpen ? `${label}, ${words.unread}` : null;
  }

  // Each customer gets a new frame, so nothing of the one before is left on the screen or in memory.
  function load(name) {
    const next = made(
      "iframe",
      { name, title: `${label} chat`, src: page },
      `${floating} bottom: 68px; width: min(400px, 100vw - 24px); height: min(640px, 100dvh - 80px);
       border: 0; border-radius: 16px`,
    );
    if (frame) frame.replaceWith(next);
    else document.body.append(launcher, next);
    [frame, unread] = [next, 0];
    draw();
  }

  function show(open) {
    isOpen = open;
    draw();
    (open ? frame : launcher).focus();
  }

  const ready = new Promise((resolve) => (document.body ? resolve() : addEventListener("DOMContentLoaded", resolve)));
  window.supportbot = {
    signIn: (token) => ready.then(() => load(`token:${token}`)),
    signOut: () => ready.then(() => load("signed-out")),
    open: () => ready.then(() => show(true)),
    close: () => ready.then(() => show(false)),
  };
  launcher.addEventListener("click", () => show(!isOpen));
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== frame?.contentWindow || origin !== page.origin) return;
    [unread, words] = [Number(data.supportbotUnread) || 0, data];
    draw();
  });
  ready.then(() => load(script.dataset.token ? `token:${script.dataset.token}` : ""));
})();
