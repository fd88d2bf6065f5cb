"""Notes that help a newcomer along. They are no part of the conversation."""

from textual.content import Content

from supportbot import Bot
from supportbot.bot import flows_of, guide_of
from supportbot.tui.style import Palette, muted, text

BANNER = "[b]With a person now, so the bot is silent.[/]\n[b]F2[/] opens the desk, where staff answer."
HELP = """\
You are the customer. Triage works out what you want and hands you to a specialist, who is told what you have \
already said. The panes on the right show what a customer would not see.

[b]Things to try[/]
  Two requests at once, or a side question in the middle of one
  A correction: [i]sorry, I meant …[/]
  [i]why do you need that?[/]   [i]I don't have it[/]   [i]never mind[/]
  [i]let me talk to a person[/]

[b]Keys[/]
  [$accent]Tab[/]          to the buttons; arrows move, Enter or a click picks
  [$accent]Esc[/]          back to the prompt, as does typing
  [$accent]Up, Down[/]     your earlier messages
  [$accent]PgUp, PgDn[/]   scroll the conversation
  [$accent]F3[/]           how each message was read, with scores
  [$accent]Ctrl+L[/]       the latest handoff in full; click for the others
  [$accent]Shift+Tab[/]    from pane to pane
  [$accent]F2[/]           the desk, to answer as a staff member; and back
  [$accent]Ctrl+N[/]       a new conversation
  [$accent]Ctrl+O[/]       find an earlier one, to play it or resume it
  [$accent]Ctrl+S[/]       save this one as a test
  [$accent]Ctrl+R[/]       reset the demo company's records
  [$accent]Ctrl+T[/]       light or dark
  [$accent]Ctrl+Q[/]       quit"""


def welcome(bot: Bot, palette: Palette, customer: str | None) -> Content:
    if not (guide := guide_of(bot)):
        specialists = [
            Content.assemble(palette.name(name), "  ", text(about)) for name, about in bot.specialists.items()
        ]
        return Content("\n").join([Content("Write as a customer would. These specialists can help:"), *specialists])
    flows = flows_of(bot)
    words = guide.welcome(flows.added_language or flows.locale.code, is_signed_in=customer is not None)
    suggestions = (text(f"  {message}\n", "bold $primary") for message in words.suggestions)
    reset = muted("\nCtrl+R resets the demo, to run through it again.")
    return Content.assemble(text(f"{words.introduction}\n\n"), *suggestions, text(f"\n{words.advice}"), reset)
