import pytest

from facedown_service.base.clock import Clock
from facedown_service.base.config import Config
from facedown_service.store import store_for
from facedown_service.store.contract import StoreMisconfigured
from facedown_service.store.redis.client.url import parse_url


@pytest.mark.parametrize(
    ("url", "shown", "username", "password"),
    [
        ("redis://localhost", "redis://localhost:6379", None, None),
        (" REDIS://db_1.example:7000/2/\n", "redis://db_1.example:7000/2", None, None),
        ("redis://[::1]:7000?db=4", "redis://[::1]:7000/4", None, None),
        ("redis://ann:s%40cret@host", "redis://host:6379", "ann", "s@cret"),
        ("redis://secret@host", "redis://host:6379", None, "secret"),
        ("rediss://:a/b+c?#d@e:=@host:6380", "rediss://host:6380", None, "a/b+c?#d@e:="),
        ("redis://host?username=ann&password=a+b@c", "redis://host:6379", "ann", "a+b@c"),
        ("unix:///run/redis@6.sock", "unix:///run/redis@6.sock", None, None),
        ("unix://:secret@/run/redis.sock?db=1", "unix:///run/redis.sock", None, "secret"),
        ("redis+sentinel://:secret@a,b:1/main/3", "redis+sentinel://a:26379,b:1/main/3", None, "secret"),
        ("rediss+cluster://:secret@a:1, b/0", "rediss+cluster://a:1,b:6379", None, "secret"),
    ],
)
def test_a_url_is_read_and_shown_without_its_login(url, shown, username, password):
    parsed = parse_url(url)
    assert (parsed.access.username, parsed.access.password) == (username, password)
    assert str(store_for(Config(redis_url=url), Clock())) == f"Redis at {shown}"
    assert password is None or password not in repr(parsed)


def test_sentinels_have_a_login_of_their_own():
    url = parse_url("redis+sentinel://ann:data@a/main/3?sentinel_username=bo&sentinel_password=watch")
    assert (url.sentinel_access.username, url.sentinel_access.password) == ("bo", "watch")
    assert (url.sentinel_access.db, url.access.db) == (0, 3)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("secret@localhost:6379", "must start with one of redis://"),
        ("http://:secret@localhost", "must start with one of redis://"),
        ("redis://", "host:port"),
        ("redis://user:secret", "host:port"),
        ("redis://:secret@host:65536", "host:port"),
        ("redis://:secret@a,b", "several hosts"),
        ("redis://host/secret", "database as a number"),
        ("redis://:x?secret=y@host", "an option that is not one of"),
        ("redis://host?sentinel_password=secret", "an option that is not one of"),
        ("redis://:secret@host?ssl_ca_certs=ca.pem", "must start with rediss"),
        ("rediss://:secret@host?ssl_ca_certs=missing.pem", "ssl_ca_certs that is not a readable"),
        ("rediss://:secret@host?ssl_keyfile=missing.pem", "not a readable PEM pair"),
        ("rediss://:secret@host?ssl_check_hostname=perhaps", "true or false"),
        ("unix://redis.sock", "full path"),
        ("redis+sentinel://:secret@a,b", "must name the primary"),
        ("redis+cluster://:secret@a/1", "only 0"),
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url, cause):
    with pytest.raises(StoreMisconfigured, match=cause) as refusal:
        store_for(Config(redis_url=url), Clock())
    assert "secret" not in str(refusal.value)


def test_a_prefix_cannot_move_keys_out_of_their_shard():
    with pytest.raises(StoreMisconfigured, match="prefix"):
        store_for(Config(redis_url="redis://localhost", redis_prefix="{all}:"), Clock())
