"""A plug-in's words, with a catalogue and without."""

import pytest

from facedown_engine import Entered, Match
from facedown_engine.plugin.loading import load
from facedown_engine.text import Phrases
from tests.support.plugins import write_game

NAMES = ("", "Ada", "{Bo}", "Cy")
BODY = """
ada, bo, cy = table.seats
table.board.update(votes={cy: ada, bo: "wolf"}, round_number=2, gone=[], alive=[ada, bo, cy])
table.secrets[ada].update(role="wolf", friend=bo)
table.whisper(ada, "was_dealt", count=1, friend=bo, open=True)
clue = await table.ask(ada, "give_clue", Text(9, examples=["wolf"]))
table.announce("clue", word=await table.ask(ada, "give_clue", Text(9, examples=["x"])))
await table.ask(ada, "play", [("wolf", bo), "pass", 2])
"""
ENGLISH = """
[board]
round_number = "Round {round_number}"
alive = ""
[secrets]
friend = "{friend} knows that you are {role}."
[events]
was_dealt = { one = "One card, from {friend}.", other = "{count} cards." }
clue = "The clue is {word}."
[questions]
play = "Round {round_number}: what does {role} play?"
[answers]
play = "Play {answer}"
"play.pass" = "Pass"
[words]
wolf = "a wolf"
"""


def everything_said(folder, language):
    (game,) = load(str(write_game(folder, BODY)))
    texts, say, first = game.texts, Phrases(language, game.texts.catalogue), Match.start(game, 3, "seed")
    last = first.act(1, Entered("wolf")).act(1, Entered("wolf"))
    view, actions = last.view(1), [choice.action for choice in last.choices(1)]
    return [
        *texts.board(say, NAMES, view.board),
        *texts.secrets(say, NAMES, view.secrets),
        texts.event(say, NAMES, first.events[0].body, "Ada"),
        texts.event(say, NAMES, last.events[0].body, None),
        texts.prompt(say, NAMES, view, 1, actions),
        *texts.captions(say, NAMES, view, actions),
    ]


def test_a_game_with_no_catalogue_is_worded_plainly(tmp_path):
    assert everything_said(tmp_path, "en") == [
        "Alive: Ada, {Bo} and Cy",
        "Round number: 2",
        "Votes: {Bo}: wolf; Cy: Ada",
        "Friend: {Bo}",
        "Role: wolf",
        "To Ada: Was dealt: count 1, friend {Bo}, open yes",
        "Clue: word wolf",
        "Play",
        ("2", ""),
        ("wolf, {Bo}", "wolf"),
        ("pass", ""),
    ]


def test_a_catalogue_words_all_but_what_a_player_typed(tmp_path):
    (tmp_path / "sample.en.toml").write_text(ENGLISH, "utf-8-sig")
    assert everything_said(tmp_path, "en") == [
        "Round 2",
        "Votes: {Bo}: a wolf; Cy: Ada",
        "{Bo} knows that you are a wolf.",
        "Role: a wolf",
        "To Ada: One card, from {Bo}.",
        "The clue is wolf.",
        "Round 2: what does a wolf play?",
        ("Play 2", ""),
        ("Play a wolf, {Bo}", "a wolf"),
        ("Pass", ""),
    ]


@pytest.mark.parametrize(
    ("phrase", "said"),
    [
        ("", "The clue is wolf."),
        ('clue = "線索：{word}"', "線索：wolf"),
        ('clue = "{no}"', "Clue：word wolf"),
    ],
)
def test_a_language_falls_back_to_english_and_a_broken_phrase_to_plain_words(phrase, said, tmp_path):
    (tmp_path / "sample.en.toml").write_text(ENGLISH, "utf-8")
    (tmp_path / "sample.zh-Hant.toml").write_text(f"[events]\n{phrase}", "utf-8")
    assert said in everything_said(tmp_path, "zh-Hant")


@pytest.mark.parametrize(
    ("items", "phrases", "captions"),
    [
        ("[(0, 'fig'), (1, 'fig')]", 'pack = "{answer[1]}"', ["a fig", "a fig, a fig", "a fig", "a fig"]),
        ("[(0, 'fig'), (1, 'x')]", "", ["(0, a fig)", "(0, a fig), (1, x)", "0, a fig", "1, x"]),
        ("['fig', 'silk']", '"pack.silk" = "Silk!"', ["a fig", "a fig, Silk!", "a fig", "Silk!"]),
        ("table.seats[::2]", 'pack = "to {answer}"', ["to Ada", "to Ada and to Cy", "to Ada", "to Cy"]),
    ],
)
def test_a_picks_phrase_words_an_item_and_a_whole_pick_lists_its_items(items, phrases, captions, tmp_path):
    (tmp_path / "sample.en.toml").write_text(f'[words]\nfig = "a fig"\n[answers]\n{phrases}')
    (game,) = load(str(write_game(tmp_path, f"await table.ask(1, 'pack', Pick({items}, 0, 2))")))
    match, say = Match.start(game, 3, "seed"), Phrases("en", game.texts.catalogue)
    items = match.input(1).items
    entered = match.offered(1, Entered(tuple(item.key for item in items)))
    both = match.game.accept(match.state, 1, entered.action)
    actions = [choice.action for choice in (*match.choices(1)[:3], *items, both)]

    labels = [label for label, _ in game.texts.captions(say, NAMES, match.view(1), actions)]

    assert labels == ["none", *captions, captions[1]]
