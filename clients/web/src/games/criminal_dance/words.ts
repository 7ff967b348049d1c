import { translated } from "../../words/index.js";

const en = {
  targetScore: "Points to win",
  specials: "Boy and Inspector",
  specialsChoices: { SPECIALS_NONE: "Left out", SPECIALS_ADD: "Added", SPECIALS_REPLACE: "Swapped in" },
  filler: "Spare cards",
  fillerChoices: { FILLER_STANDARD: "Standard", FILLER_ALL_REMAINING: "The whole box" },
  status: (round: number, target: number) => `Round ${round} · first to ★${target}`,
  culprit: "Culprit",
  holds: (card: string) => `Holds ${card}`,
  watchedBy: (card: string) => `${card} is watching`,
  dropped: (card: string) => `${card}, dropped`,
  result: (round: number) => `Result of round ${round}`,
  points: "Won",
  total: "Total",
  escaped: (culprit: string) => `${culprit} got away!`,
  caught: (catcher: string, card: string, culprit: string) => `${catcher}'s ${card} caught ${culprit}!`,
  inspected: (player: string, points: number) =>
    points
      ? `${player} had put the Inspector on the culprit, which is worth ${points} points.`
      : `${player} had put the Inspector on the culprit, but an Accomplice scores nothing for it.`,
  picked: "Handing over",
  player: "Player",
  cardsLeft: "Held",
  rules: [
    "Everyone is dealt four cards. On your turn, play one face up and do what it says. Play goes to the left, and skips anyone with no cards.",
    "A round ends when a Detective or the Dog catches whoever holds the Culprit, or when that player plays it as their last card and escapes.",
    "An escape gives 2 points to the culprit and to each Accomplice. A catch gives them nothing, gives the catcher 2 (3 with the Dog), and everyone else 1.",
  ],
};

const zhHant: typeof en = {
  targetScore: "目標分數",
  specials: "少年和警部",
  specialsChoices: { SPECIALS_NONE: "不使用", SPECIALS_ADD: "額外加入", SPECIALS_REPLACE: "替換加入" },
  filler: "補充用的牌",
  fillerChoices: { FILLER_STANDARD: "標準", FILLER_ALL_REMAINING: "剩下的所有牌" },
  status: (round, target) => `第 ${round} 局 · 目標 ★${target}`,
  culprit: "犯人",
  holds: (card) => `持有${card}`,
  watchedBy: (card) => `被${card}盯上`,
  dropped: (card) => `${card}（丟掉）`,
  result: (round) => `第 ${round} 局結果`,
  points: "得分",
  total: "總分",
  escaped: (culprit) => `${culprit} 成功脫逃！`,
  caught: (catcher, card, culprit) => `${catcher} 的${card}抓到了 ${culprit}！`,
  inspected: (player, points) =>
    points ? `${player} 的警部盯上了犯人，得 ${points} 分。` : `${player} 的警部盯上了犯人，但共犯不能得分。`,
  picked: "要交出",
  player: "玩家",
  cardsLeft: "手牌",
  rules: [
    "每人先拿四張牌。輪到你時亮出一張，照牌上的效果做，然後換左手邊的玩家；沒有手牌的人跳過。",
    "拿著「犯人」的玩家被偵探或神犬抓到，或是把它當最後一張牌打出而脫逃，這一局就結束。",
    "脫逃時，犯人和共犯各得 2 分。落網時他們沒有分數，抓到的人得 2 分（用神犬是 3 分），其他人各得 1 分。",
  ],
};

const zhHans: typeof en = {
  targetScore: "目标分数",
  specials: "少年和警部",
  specialsChoices: { SPECIALS_NONE: "不使用", SPECIALS_ADD: "额外加入", SPECIALS_REPLACE: "替换加入" },
  filler: "补充用的牌",
  fillerChoices: { FILLER_STANDARD: "标准", FILLER_ALL_REMAINING: "剩下的所有牌" },
  status: (round, target) => `第 ${round} 局 · 目标 ★${target}`,
  culprit: "犯人",
  holds: (card) => `持有${card}`,
  watchedBy: (card) => `被${card}盯上`,
  dropped: (card) => `${card}（丢掉）`,
  result: (round) => `第 ${round} 局结果`,
  points: "得分",
  total: "总分",
  escaped: (culprit) => `${culprit} 成功脱逃！`,
  caught: (catcher, card, culprit) => `${catcher} 的${card}抓到了 ${culprit}！`,
  inspected: (player, points) =>
    points ? `${player} 的警部盯上了犯人，得 ${points} 分。` : `${player} 的警部盯上了犯人，但共犯不能得分。`,
  picked: "要交出",
  player: "玩家",
  cardsLeft: "手牌",
  rules: [
    "每人先拿四张牌。轮到你时亮出一张，照牌上的效果做，然后换左手边的玩家；没有手牌的人跳过。",
    "拿着“犯人”的玩家被侦探或神犬抓到，或是把它当最后一张牌打出而脱逃，这一局就结束。",
    "脱逃时，犯人和共犯各得 2 分。落网时他们没有分数，抓到的人得 2 分（用神犬是 3 分），其他人各得 1 分。",
  ],
};

export const words = translated({ en, "zh-Hant": zhHant, "zh-Hans": zhHans });
