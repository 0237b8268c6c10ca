"""Finding the words in runs of Chinese, Japanese, Thai, Lao, Khmer, Burmese and Tibetan.

ICU's dictionaries cut a run. They leave unknown names and Japanese verbs in bits, which are joined again.
"""

from functools import cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.cache import cached_arrays
from burstline.kernels.compiled import inner, kernel, signed
from burstline.kernels.hashing import SEED, seal
from burstline.text.characters import HAN, IGNORED, UNSPACED, Alphabet, add_letter, alphabet, read
from burstline.text.folding import VOICING
from burstline.text.frequencies import listed_words

_END = ord("\n")  # of a run; ICU reads nothing across it
_ALONE = 1e-4  # a Chinese character that is this often a word by itself is not taken for part of a name
_PARTICLES = tuple(map(ord, "がのをにはでともへやかだ"))  # what follows a Japanese noun begins with one
_N = ord("ん")  # after it, だ and で are a verb's endings

# wordfreq has no list for these languages, so their commonest grammar is named here.
_GRAMMAR = """
    ที่ การ ความ เป็น ใน จะ มี ไม่ ของ และ ได้ ไป ให้ ว่า มา ก็ กับ แล้ว อยู่ หรือ จาก กัน นี้ นั้น แต่ อย่าง ต้อง ด้วย
    ซึ่ง มาก โดย ยัง เพื่อ ถึง เลย คือ เมื่อ เพราะ ถ้า กำลัง ถูก เขา เรา ผม ฉัน มัน ครับ ค่ะ คะ นะ
    ທີ່ ການ ຄວາມ ເປັນ ໃນ ຈະ ມີ ບໍ່ ຂອງ ແລະ ໄດ້ ໄປ ໃຫ້ ວ່າ ມາ ກໍ ກັບ ແລ້ວ ຢູ່ ຈາກ ນີ້ ແຕ່
    និង នៅ ជា បាន មាន ការ ដែល នេះ នោះ ក្នុង របស់ ទៅ មក ពី ថា មិន នឹង ទេ ហើយ
    သည် ကို က မှာ တွင် နှင့် နဲ့ များ တွေ ခဲ့ ပါ တယ် တဲ့ သော ရဲ့ မှ သို့ ပြီး
"""


class Pieces(NamedTuple):
    """The words of some runs."""

    offsets: Array  # run i has the words offsets[i]:offsets[i + 1]
    keys: Array
    starts: Array  # bytes of the text
    ends: Array
    grammar: Array
    unlisted: Array  # is it in a script that no word list covers?


def break_runs(text: Array, starts: Array, ends: Array) -> Pieces:
    from icu4py.breakers import WordBreaker  # most streams never need it

    room = int((ends - starts).sum()) // 3 + len(starts)  # these characters take three bytes at least
    codes, places = np.empty(room, np.uint16), np.empty(room, np.uint32)
    size = _decode(text, starts, ends, alphabet(), codes, places)
    found = WordBreaker(codes[:size].tobytes().decode("utf-16-le"), "und").segments()
    cuts = np.fromiter(map(itemgetter(1), found), np.int64)
    columns = (np.zeros(len(cuts), kind) for kind in (np.uint64, np.uint32, np.uint32, np.bool_, np.bool_))
    out = Pieces(np.zeros(len(starts) + 1, np.int64), *columns)
    _gather(codes, places, cuts, alphabet(), _stands_alone(), out)
    if out.unlisted.any():
        out.grammar[np.isin(out.keys, _grammar_keys())] = True
    return out


@cache
def _stands_alone() -> Array:
    def build() -> list[Array]:
        words, table = listed_words("zh", _ALONE)[0], np.zeros(len(alphabet().classes), np.bool_)
        table[[ord(word) for word in words if len(word) == 1]] = True
        return [table[np.minimum(alphabet().folded[:, 0], len(table) - 1)]]

    return cached_arrays("lone-characters", build)[0]


@cache
def _grammar_keys() -> Array:
    words = [np.frombuffer(word.encode("utf-16-le"), np.uint16).copy() for word in _GRAMMAR.split()]
    return np.array([_key(codes, 0, len(codes), alphabet()) for codes in words], np.uint64)


@kernel
def _decode(text: Array, starts: Array, ends: Array, letters: Alphabet, codes: Array, places: Array) -> int:
    """Write the runs' characters and the byte at which each begins. Return how many there are."""
    size = 0
    for run in range(len(starts)):
        at = signed(starts[run])
        while at < ends[run]:
            code, after = read(text, at, letters)
            if code in VOICING:  # ICU cuts decomposed kana otherwise; the voiced ones follow their plain one
                voiced = codes[size - 1] + code - VOICING[0] + 1
                if letters.folded[voiced, 1] == code:
                    codes[size - 1] = voiced
            elif letters.classes[code] != IGNORED:
                codes[size], places[size] = code, at
                size += 1
            at = after
        codes[size], places[size] = _END, at
        size += 1
    return size


@kernel
def _gather(codes: Array, places: Array, cuts: Array, letters: Alphabet, alone: Array, out: Pieces) -> None:
    count = run = cut = first = 0
    while cut < len(cuts):
        if codes[first] == _END:
            run += 1
            out.offsets[run] = count
        else:
            joins = _is_bit(codes, first, cuts[cut], letters, alone)
            while joins and _is_bit(codes, cuts[cut], cuts[cut + 1], letters, alone):
                cut += 1
            root = cuts[cut]  # the hiragana at a word's end are its inflection
            while root > first and letters.classes[codes[root - 1]] not in (HAN, UNSPACED):
                root -= 1
            if cuts[cut] == root == first + 1:
                while _inflects(codes, cuts[cut], cuts[cut + 1], letters):
                    cut += 1
            out.keys[count] = _key(codes, first, root if root > first else cuts[cut], letters)
            out.starts[count], out.ends[count] = places[first], places[cuts[cut]]
            out.grammar[count], out.unlisted[count] = root == first, letters.classes[codes[first]] == UNSPACED
            count += 1
        first = cuts[cut]
        cut += 1


@inner
def _is_bit(codes: Array, first: int, stop: int, letters: Alphabet, alone: Array) -> bool:
    """Whether this is one Chinese character that is seldom a word."""
    return bool(stop == first + 1 and letters.classes[codes[first]] == HAN and not alone[codes[first]])


@inner
def _inflects(codes: Array, first: int, stop: int, letters: Alphabet) -> bool:
    """Whether this is hiragana that goes on with the word before it."""
    for at in range(first, stop):
        if codes[at] == _END or letters.classes[codes[at]] in (HAN, UNSPACED):
            return False
    return bool(signed(codes[first]) not in _PARTICLES or codes[first - 1] == _N)


@kernel
def _key(codes: Array, first: int, stop: int, letters: Alphabet) -> np.uint64:
    state = SEED
    for at in range(first, stop):
        state = add_letter(state, codes[at], letters)
    return seal(state)
