"""What a customer is told about the wait for a person."""

from datetime import datetime

from supportbot.config.flows import Flows
from supportbot.conversation.state import State


def about_the_wait(state: State, flows: Flows, *, is_asked: bool) -> str:
    staff, now = flows.settings.staff, flows.settings.local(state.now)
    back = staff.back_at(now) if staff.hours else None
    day, time = _in_words(back, now, flows) if back and back > now else ("", "")
    when = flows.phrase(
        "when_staff_reply", day=day, time=time, minutes=staff.reply_minutes, is_open=back == now, is_asked=is_asked
    )
    is_notified = bool(flows.settings.on_unread and state.customer_id and not state.channel)
    return f"{when} {flows.phrase('may_leave', is_notified=is_notified)}".strip()


def _in_words(moment: datetime, now: datetime, flows: Flows) -> tuple[str, str]:
    from babel.dates import format_date, format_time

    locale, days = flows.conventions.locale, (moment.date() - now.date()).days
    named = format_date(moment, "EEEE" if days < 7 else "full", locale)
    day = flows.phrase(("today", "tomorrow")[days]) if days < 2 else flows.phrase("on_day", day=named)
    return day, f"{format_time(moment, 'short', locale=locale)} {moment.tzname()}".replace("\u202f", " ")
