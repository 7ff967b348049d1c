import hashlib
import hmac
from collections import Counter
from itertools import permutations

from facedown_engine import Rng, seed_hash


def test_draws_are_pinned():
    """Stored games and published replays rest on these."""
    rng = Rng("seed", "deal")
    assert [rng.below(1000) for _ in range(4)] == [557, 432, 334, 401]
    assert rng.choice("abcdefgh") == "g"
    assert rng.sample(range(10), 3) == [2, 3, 0]
    assert rng.shuffled([1, 2, 3, 4, 5]) == [4, 5, 2, 3, 1]
    assert rng.draws == 13


def test_anyone_can_work_out_a_draw_and_the_commitment():
    digest = hmac.new("種子".encode(), b"facedown/deal/7", "sha256").hexdigest()
    assert Rng("種子", "deal", draws=7).below(10**30) == int(digest, 16) % 10**30
    assert seed_hash("seed") == hashlib.sha256(b"facedown/commit/seed").hexdigest()


def test_a_stream_resumes_from_its_count():
    rng = Rng("seed", "deal")
    rng.shuffled(range(9))
    assert Rng("seed", "deal", rng.draws).below(2**64) == rng.below(2**64)


def test_seeds_and_labels_give_streams_of_their_own():
    assert len({Rng(seed, label).below(2**64) for seed in ("a", "b") for label in ("deal", "bots")}) == 4


def test_every_order_is_as_likely():
    rng = Rng("seed", "test")
    counts = Counter(tuple(rng.shuffled("abcd")) for _ in range(4800))
    chi_squared = sum((counts[order] - 200) ** 2 / 200 for order in permutations("abcd"))
    assert chi_squared < 49.7  # With 23 degrees of freedom, a fair shuffle exceeds this once in 1,000.


def test_drawing_leaves_the_items_alone():
    items = [1, 2, 3]
    assert sorted(Rng("seed", "test").shuffled(items)) == items == [1, 2, 3]
