"""The Chatwoot channel. The bot takes part as what Chatwoot calls an agent bot."""

from supportbot.channels.chatwoot.incoming import ChatwootReceiver
from supportbot.channels.chatwoot.outgoing import ChatwootSender
from supportbot.config.channels import Chatwoot
from supportbot.config.flows import Flows
from supportbot.engine.outbox import Outbox
from supportbot.engine.runner import TurnRunner
from supportbot.store import Store


class ChatwootChannel:
    def __init__(self, settings: Chatwoot, flows: Flows, store: Store, runner: TurnRunner, outbox: Outbox) -> None:
        sender = ChatwootSender(settings, flows, store)
        self.can_send, self.letters_for, self.deliver = not settings.unset_variables, sender.letters_for, sender.deliver
        self.receive = ChatwootReceiver(settings, store, runner, outbox).receive
