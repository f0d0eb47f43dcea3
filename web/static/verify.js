// Verifies a lottery receipt, as docs/lottery-receipts.md specifies. It shares no
// code with the Go verifier, on purpose, and needs nothing but this file.

/**
 * @typedef {object} Receipt
 * @property {number} version
 * @property {string} lottery
 * @property {string[]} notes
 * @property {boolean} rehearsal
 * @property {boolean} repeat_winners
 * @property {{name: string, count: number}[]} prizes
 * @property {string} seed_hash
 * @property {string} entries_hash
 * @property {string} randomness_source
 * @property {string} commitment
 * @property {string} seed
 * @property {string} randomness
 * @property {{slot: number, entry: string, prize: string}[]} winners
 * @property {{slot: number, entry: string, replacement: string}[]} forfeits
 * @property {string} checksum
 * @property {{entry: string, tickets: number}[]} entries
 */

/**
 * Values from somewhere other than the receipt. An empty one is not checked.
 * @typedef {{commitment?: string, randomness?: string}} Published
 */

/**
 * `undrawn` counts slots whose winner is not yet revealed, and `unawarded` those
 * left over when the entrants ran out.
 * @typedef {{ok: true, receipt: Receipt, tickets: number, undrawn: number, unawarded: number}
 *   | {ok: false, field: string, message: string}} Verdict
 */

const MAX_PRIZES = 100_000;
const MAX_TICKETS = 1_000_000;

/**
 * Recomputes a draw, and names the first field that is wrong.
 * @param {unknown} json the parsed receipt
 * @param {Published} [published]
 * @returns {Verdict}
 */
export function verifyReceipt(json, published = {}) {
  try {
    const receipt = checkShape(json);
    checkForm(receipt);
    checkHashes(receipt, published);
    const awarded = checkWinners(receipt);
    checkChecksum(receipt);
    return {
      ok: true,
      receipt,
      tickets: receipt.entries.reduce((sum, e) => sum + e.tickets, 0),
      undrawn: awarded - receipt.winners.length,
      unawarded: countSlots(receipt) - awarded,
    };
  } catch (error) {
    if (error instanceof Mismatch) return { ok: false, field: error.field, message: error.message };
    throw error;
  }
}

/**
 * The entry code that belongs to a user, given the salt the organiser sent them.
 * @param {string} user
 * @param {string} salt
 */
export function entryCode(user, salt) {
  return sha256(`${salt} ${user}`).slice(0, 24);
}

class Mismatch extends Error {
  /** @param {string} field @param {string} message */
  constructor(field, message) {
    super(message);
    this.field = field;
  }
}

/** @type {(holds: boolean, field: string, message: string) => void} */
const demand = (holds, field, message) => {
  if (!holds) throw new Mismatch(field, message);
};

/** @typedef {(value: any) => boolean} Test */
/** @type {Test} */
const isLine = (v) => typeof v === "string" && !/\p{Cc}/u.test(v);
/** @type {Test} */
const isFlag = (v) => typeof v === "boolean";
const isWhole = Number.isSafeInteger;
/** @type {(test: Test) => Test} */
const listOf = (test) => (v) => Array.isArray(v) && v.every(test);
/** @type {(members: Record<string, Test>) => Test} */
const objectOf = (members) => {
  const tests = Object.entries(members);
  return (v) => v instanceof Object && Object.keys(v).length === tests.length && tests.every(([name, test]) => test(v[name]));
};

/** @type {Record<keyof Receipt, Test>} */
const SHAPE = {
  version: (v) => v === 1,
  lottery: (v) => isLine(v) && v !== "",
  notes: listOf(isLine),
  rehearsal: isFlag,
  repeat_winners: isFlag,
  prizes: listOf(objectOf({ name: isLine, count: isWhole })),
  seed_hash: isLine,
  entries_hash: isLine,
  randomness_source: isLine,
  commitment: isLine,
  seed: (v) => isLine(v) && /^[0-9a-f]{64}$/.test(v),
  randomness: isLine,
  winners: listOf(objectOf({ slot: isWhole, entry: isLine, prize: isLine })),
  forfeits: listOf(objectOf({ slot: isWhole, entry: isLine, replacement: isLine })),
  checksum: isLine,
  entries: listOf(objectOf({ entry: (v) => typeof v === "string" && /^[0-9a-f]{24}$/.test(v), tickets: isWhole })),
};

/** @param {any} json @returns {Receipt} */
function checkShape(json) {
  for (const [field, test] of Object.entries(SHAPE)) demand(test(json?.[field]), field, "it is missing or malformed");
  for (const field of Object.keys(json)) demand(Object.hasOwn(SHAPE, field), field, "a receipt has no such field");
  return json;
}

/** @param {Receipt} r */
const countSlots = (r) => r.prizes.reduce((sum, p) => sum + p.count, 0);

/** @param {string} value */
const reduceRandomness = (value) => value.replace(/[^A-Za-z0-9]/g, "").toLowerCase();

/** @param {string[]} lines */
const hashLines = (lines) => sha256(lines.length ? `${lines.join("\n")}\n` : "");

/** @param {Receipt} r */
function checkForm(r) {
  if (r.randomness_source === "") {
    demand(r.randomness === "", "randomness", "there is a public value, but no source was named at closing");
  } else {
    const valid = /^[ -~]+$/.test(r.randomness) && reduceRandomness(r.randomness) !== "";
    demand(valid, "randomness", "a source was named at closing, so there must be a public value, in printable ASCII");
  }
  const named = r.prizes.length > 0 && r.prizes.every((p) => p.name !== "" && p.count >= 1);
  demand(named && countSlots(r) <= MAX_PRIZES, "prizes", "a name is empty or a count is out of range");
  const ordered = r.entries.every((e, i) => i === 0 || r.entries[i - 1].entry < e.entry);
  demand(ordered, "entries", "an entry is repeated or out of order");
  demand(r.entries.every((e) => e.tickets >= 1 && e.tickets <= MAX_TICKETS), "entries", "a number of tickets is out of range");
}

/** @param {Receipt} r @param {Published} published */
function checkHashes(r, { commitment, randomness }) {
  demand(hashLines([r.seed]) === r.seed_hash, "seed", "it does not hash to seed_hash");
  const entries = hashLines(r.entries.map((e) => `${e.entry} ${e.tickets}`));
  demand(entries === r.entries_hash, "entries", "the entries and their tickets do not hash to entries_hash");
  const terms = hashLines([
    "venn lottery commitment 1", r.lottery, `${r.rehearsal}`, `${r.repeat_winners}`,
    r.seed_hash, r.entries_hash, r.randomness_source, ...r.prizes.map((p) => `${p.count} ${p.name}`),
  ]);
  demand(terms === r.commitment, "commitment", "the lottery's name, rules, prizes, source, seed_hash and entries_hash do not hash to it");
  if (commitment) demand(commitment.trim().toLowerCase() === r.commitment, "commitment", "it is not the published one");
  if (randomness) {
    const same = r.randomness !== "" && reduceRandomness(randomness) === reduceRandomness(r.randomness);
    demand(same, "randomness", "the draw did not use the published value");
  }
}

/** @param {Receipt} r @returns {number} how many slots have a winner, revealed or not */
function checkWinners(r) {
  const key = hashLines(["venn lottery key 1", r.commitment, r.seed, reduceRandomness(r.randomness)]);
  const pool = Urn.of(r.entries.map((e) => e.tickets));
  const prizes = r.prizes.flatMap((p) => Array(p.count).fill(p.name));
  /** @type {number[]} */
  const first = [];
  while (first.length < prizes.length && pool.total > 0) {
    const winner = pool.pick(key, first.length + 1, 0);
    first.push(winner);
    if (!r.repeat_winners) pool.remove(winner);
  }

  /** @type {Map<number, {holder: number, rank: number, reserves?: Urn}>} */
  const slots = new Map();
  r.winners.forEach(({ slot }, i) => {
    const valid = slot > (i === 0 ? 0 : r.winners[i - 1].slot) && slot <= first.length;
    demand(valid, "winners", `slot ${slot} is repeated, out of order or has no winner`);
    slots.set(slot, { holder: first[slot - 1], rank: 0 });
  });

  const promoted = new Set();
  for (const { slot, entry, replacement } of r.forfeits) {
    const state = slots.get(slot);
    if (!state || r.entries[state.holder].entry !== entry) throw new Mismatch("forfeits", `${entry} did not hold slot ${slot}`);
    if (!state.reserves) {
      state.reserves = pool.fork();
      if (r.repeat_winners) state.reserves.remove(state.holder);
    }
    do {
      demand(state.reserves.total > 0, "forfeits", `nobody was left for slot ${slot}`);
      state.holder = state.reserves.pick(key, slot, ++state.rank);
      state.reserves.remove(state.holder);
    } while (!r.repeat_winners && promoted.has(state.holder));
    promoted.add(state.holder);
    demand(r.entries[state.holder].entry === replacement, "forfeits", `${replacement} was not next in line for slot ${slot}`);
  }

  [...slots.values()].forEach(({ holder }, i) => {
    const { slot, entry, prize } = r.winners[i];
    demand(entry === r.entries[holder].entry, "winners", `slot ${slot} belongs to ${r.entries[holder].entry}, not ${entry}`);
    demand(prize === prizes[slot - 1], "winners", `the prize of slot ${slot} is ${prizes[slot - 1]}, not ${prize}`);
  });
  return first.length;
}

/** @param {Receipt} r */
function checkChecksum(r) {
  const checksum = hashLines([
    "venn lottery checksum 1", r.commitment, r.randomness,
    ...r.winners.map((w) => `winner ${w.slot} ${w.entry}`),
    ...r.forfeits.map((f) => `forfeit ${f.slot} ${f.entry}`),
    ...r.notes.map((note) => `note ${note}`),
  ]);
  demand(checksum === r.checksum, "checksum", "the winners, forfeits, notes or public value were edited after the receipt was written");
}

/** The tickets in play, as a Fenwick tree less what has been taken out of it. */
class Urn {
  /** @param {number[]} tickets @param {Float64Array} tree @param {number} total @param {Map<number, number>} [gone] */
  constructor(tickets, tree, total, gone) {
    this.tickets = tickets;
    this.tree = tree;
    this.total = total;
    this.gone = gone;
  }

  /** @param {number[]} tickets */
  static of(tickets) {
    const tree = new Float64Array(tickets.length + 1);
    for (let node = 1; node < tree.length; node++) {
      tree[node] += tickets[node - 1];
      if (node + (node & -node) < tree.length) tree[node + (node & -node)] += tree[node];
    }
    return new Urn(tickets, tree, tickets.reduce((a, b) => a + b, 0));
  }

  /** An urn with the same tickets, whose removals leave this one as it is. */
  fork() {
    return new Urn(this.tickets, this.tree, this.total, new Map());
  }

  /** @param {number} index */
  remove(index) {
    const tickets = this.tickets[index];
    this.total -= tickets;
    for (let node = index + 1; node < this.tree.length; node += node & -node) {
      if (this.gone) this.gone.set(node, (this.gone.get(node) ?? 0) + tickets);
      else this.tree[node] -= tickets;
    }
  }

  /** @param {string} key @param {number} slot @param {number} rank @returns {number} an entry's index */
  pick(key, slot, rank) {
    let range = 1n;
    while (range < this.total) range *= 2n;
    let ticket = this.total;
    for (let attempt = 0; ticket >= this.total; attempt++) {
      ticket = Number(BigInt(`0x${hashLines([`${key} ${slot} ${rank} ${attempt}`]).slice(0, 16)}`) % range);
    }
    let index = 0;
    for (let step = 2 ** (31 - Math.clz32(this.tickets.length)); step > 0; step >>= 1) {
      const node = index + step;
      const below = node < this.tree.length ? this.tree[node] - (this.gone?.get(node) ?? 0) : Infinity;
      if (below <= ticket) [index, ticket] = [node, ticket - below];
    }
    return index;
  }
}

// SHA-256 (FIPS 180-4) is written out because browsers withhold crypto.subtle
// from plain-http pages. Its constants are the fractions of roots of primes.
const PRIMES = Array.from({ length: 310 }, (_, i) => i + 2).filter((n, _, all) => all.every((d) => d >= n || n % d !== 0));
const INITIAL = Int32Array.from(PRIMES.slice(0, 8), (p) => (Math.sqrt(p) % 1) * 2 ** 32);
const ROUNDS = Int32Array.from(PRIMES, (p) => (Math.cbrt(p) % 1) * 2 ** 32);
const schedule = new Int32Array(64);
const encoder = new TextEncoder();

/** @type {(x: number, n: number) => number} */
const rotate = (x, n) => (x >>> n) | (x << (32 - n));

/** @param {string} text @returns {string} the hash of its UTF-8, in hexadecimal */
function sha256(text) {
  const bytes = encoder.encode(text);
  const padded = new Uint8Array(Math.ceil((bytes.length + 9) / 64) * 64);
  padded.set(bytes);
  padded[bytes.length] = 0x80;
  const view = new DataView(padded.buffer);
  view.setBigUint64(padded.length - 8, BigInt(bytes.length * 8));
  const state = INITIAL.slice();
  for (let offset = 0; offset < padded.length; offset += 64) compress(state, view, offset);
  return Array.from(state, (word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}

/** @param {Int32Array} state @param {DataView} view @param {number} offset */
function compress(state, view, offset) {
  const w = schedule;
  for (let i = 0; i < 16; i++) w[i] = view.getInt32(offset + 4 * i);
  for (let i = 16; i < 64; i++) {
    const x = w[i - 15], y = w[i - 2];
    w[i] = w[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ (x >>> 3)) + w[i - 7] + (rotate(y, 17) ^ rotate(y, 19) ^ (y >>> 10));
  }
  let a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
  for (let i = 0; i < 64; i++) {
    const t1 = (h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + ROUNDS[i] + w[i]) | 0;
    const t2 = ((rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c))) | 0;
    h = g; g = f; f = e; e = (d + t1) | 0;
    d = c; c = b; b = a; a = (t1 + t2) | 0;
  }
  state[0] += a; state[1] += b; state[2] += c; state[3] += d;
  state[4] += e; state[5] += f; state[6] += g; state[7] += h;
}
