"""Chatwoot, in which the bot is an agent bot."""

from supportbot.channels.chatwoot.incoming import Receiver
from supportbot.channels.chatwoot.outgoing import Sender
from supportbot.config.channels import Chatwoot
from supportbot.config.flows import Flows
from supportbot.engine.outbox import Outbox
from supportbot.engine.runner import TurnRunner
from supportbot.store import Store


class ChatwootChannel:
    def __init__(self, settings: Chatwoot, flows: Flows, store: Store, runner: TurnRunner, outbox: Outbox) -> None:
        sender = Sender(settings, flows, store)
        self.can_send, self.letters_for, self.deliver = not settings.unset_variables, sender.letters_for, sender.deliver
        self.receive = Receiver(settings, store, runner, outbox).receive
