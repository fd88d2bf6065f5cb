import pytest

from supportbot import ConfigError
from supportbot.config.loader import load_flows
from supportbot.server import limits
from supportbot.server.errors import Refusal


def test_a_rate_allows_a_burst_then_refills_and_saves_up_no_more_than_that():
    now = 0
    rate = limits.RateLimit(2, seconds=60, clock=lambda: now)

    def wait_after(count):
        for _ in range(count):
            rate.spend("a")
        with pytest.raises(Refusal) as refused:
            rate.spend("a")
        return refused.value.retry_after

    assert wait_after(2) == 30
    now = 45
    assert wait_after(1) == 15
    now = 10_000
    assert wait_after(2) == 30


def test_a_rate_forgets_the_quietest_callers_and_not_a_busy_one(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CALLERS", 3)
    rate = limits.RateLimit(1, seconds=60, clock=lambda: 0)
    rate.spend("busy")
    for caller in range(10):
        rate.spend(str(caller))
        with pytest.raises(Refusal):
            rate.spend("busy")
    assert len(rate._buckets) == 3


def test_an_ipv6_subscriber_is_one_address():
    hosts = ["2001:db8::1", "2001:db8::ffff:2", "2001:db8:0:1::1", "::ffff:192.0.2.7", "192.0.2.7", "no address"]
    networks = ["2001:db8::/64", "2001:db8::/64", "2001:db8:0:1::/64", "192.0.2.7", "192.0.2.7", "unknown"]
    assert [limits.network_of(host) for host in hosts] == networks


@pytest.mark.parametrize("origin", ["*", "hotel.example", "https://hotel.example/help", "https://a.example; img-src *"])
def test_an_origin_is_a_scheme_and_a_host(edited_hotel, origin):
    with pytest.raises(ConfigError, match=r"bot\.yaml:2: .*is no origin"):
        load_flows(edited_hotel("bot.yaml", "fields:", f"server: {{origins: ['{origin}']}}\nfields:"))
