"""Choosing each bunsetsu's head by rule.

Japanese arcs point right and do not cross. So, working from the end, a bunsetsu can depend only on the next one or on
one of that one's ancestors, and its ending says what sort of head it is looking for.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from classifier.engine.bunsetsu import LIST_CONJUNCTIONS, Bunsetsu
from classifier.engine.words import WordClass

_STRONG_LINKS = frozenset(("が", "けど", "けれど", "けれども", "から", "し", "ものの"))
_LIST_PARTICLES = frozenset(("や", "とか", "だの", "やら"))
_CLAUSE_NOUNS = frozenset(("ため", "為", "場合", "とき", "時", "後", "際", "ところ", "結果"))
_RELATIONS = frozenset(("ある", "ない", "無い", "よい", "良い", "いい", "高い", "多い", "近い", "少ない", "強い"))
_PREDICATE_KINDS = (WordClass.VERB, WordClass.ADJECTIVE, WordClass.ADJECTIVAL_NOUN)


class Role(Enum):
    ADNOMINAL = auto()  # 中世の, 残る
    LISTED = auto()  # 川や, 山、
    TOPIC = auto()  # 京都は
    ARGUMENT = auto()  # 川を, 今なお
    CLAUSE = auto()  # 挟み, 出て
    STRONG_CLAUSE = auto()  # 目指しますが
    CONNECTIVE = auto()  # しかし


class _Shape(NamedTuple):
    role: Role
    nominal: bool
    predicate: bool
    verbal: bool
    pause: bool
    ending: str
    takes_any: bool  # As in 眺めの良い and 海に近い.


def attach(sentence: Sequence[Bunsetsu]) -> None:
    """Set `parent` on every bunsetsu but the last, which is the root."""
    shapes = [_shape(bunsetsu) for bunsetsu in sentence]
    reachable = [len(sentence) - 1]  # Nearest first.
    for index in range(len(sentence) - 2, -1, -1):
        choice = _choose(shapes[index], [shapes[candidate] for candidate in reachable])
        sentence[index].parent = reachable[choice]
        reachable[:choice] = [index]


def _shape(bunsetsu: Bunsetsu) -> _Shape:
    head, functions = bunsetsu.head, bunsetsu.functions
    nominal = head.kind is WordClass.NOUN or (head.kind is WordClass.SUFFIX and head.tag != "接尾辞-形状詞的")
    verbal = head.kind is WordClass.VERB
    predicate = head.kind in _PREDICATE_KINDS
    if functions and functions[0].form:
        predicate = functions[0].text not in ("に", "で") or len(functions) > 1 or bunsetsu.pause
        verbal = verbal or functions[0].kind is WordClass.VERB
        nominal = nominal and not verbal
    if head.kind is WordClass.ADJECTIVAL_NOUN and not functions:
        predicate = False
    ending = functions[-1].text if functions else ""
    return _Shape(
        _role(bunsetsu, nominal, predicate), nominal, predicate, verbal, bunsetsu.pause, ending, head.base in _RELATIONS
    )


def _role(bunsetsu: Bunsetsu, nominal: bool, predicate: bool) -> Role:
    head, functions = bunsetsu.head, bunsetsu.functions
    last = functions[-1] if functions else head
    if last.form in ("連体形", "終止形") or last.kind is WordClass.DETERMINER or last.text == "の":
        return Role.ADNOMINAL
    if last.text in _LIST_PARTICLES or last.text in LIST_CONJUNCTIONS:
        return Role.LISTED
    if last.kind is WordClass.CONJUNCTION:
        return Role.CONNECTIVE
    if head.text in _CLAUSE_NOUNS and bunsetsu.pause:
        return Role.CLAUSE
    if last.text == "は" or (last.text == "も" and bunsetsu.pause and not predicate):
        return Role.TOPIC
    if predicate and (last.form or last.tag == "助詞-接続助詞" or bunsetsu.pause):
        because = len(functions) > 1 and functions[-2].text == "の" and last.text == "で"
        if because or (last.text in _STRONG_LINKS and last.kind is WordClass.PARTICLE):
            return Role.STRONG_CLAUSE
        return (
            Role.CLAUSE
            if head.kind is WordClass.VERB or nominal or bunsetsu.pause or last.text == "し"
            else Role.ARGUMENT
        )
    if nominal and last.text == "と" and len(functions) == 1:
        return Role.LISTED
    if nominal and not functions and not last.tag.endswith(("副詞可能", "助数詞可能", "助数詞")):
        return Role.LISTED
    return Role.ARGUMENT


def _choose(shape: _Shape, candidates: Sequence[_Shape]) -> int:
    """The position of the head among the candidates. The root, which comes last, takes whatever finds no other."""
    role = shape.role
    if role is Role.LISTED and shape.ending == "と" and not candidates[0].nominal:
        role = Role.ARGUMENT
    following = candidates[0]
    if not shape.pause and (shape.ending, following.ending) == ("から", "まで"):
        return 0
    if not shape.pause and shape.ending in ("の", "に") and following.takes_any:
        return 0
    for position, candidate in enumerate(candidates[:-1]):
        if role is Role.ADNOMINAL:
            fits = candidate.nominal and not (shape.pause and candidate.role in (Role.ADNOMINAL, Role.LISTED))
        elif role is Role.LISTED:
            # In 「AとBのC」 A usually pairs with B, but a comma after A, or 「Aや、BのCや」, reaches further.
            far = shape.pause and (shape.ending or candidates[position + 1].role is Role.LISTED)
            fits = candidate.nominal and not (far and candidate.ending == "の")
        elif role is Role.TOPIC or role is Role.CONNECTIVE:
            fits = candidate.role is Role.STRONG_CLAUSE and not (shape.pause and role is Role.CONNECTIVE)
            if role is Role.TOPIC and not shape.pause and candidate.role is Role.CLAUSE and candidate.pause:
                fits = candidate.predicate and any(later.role is Role.TOPIC for later in candidates[position:])
        elif role is Role.STRONG_CLAUSE:
            fits = False
        elif shape.pause:
            fits = candidate.predicate and candidate.pause and candidate.role is not Role.ADNOMINAL
        else:
            describes = not candidate.verbal and candidate.role in (Role.ADNOMINAL, Role.ARGUMENT)
            takes_adjective = shape.ending in ("が", "も", "より", "") and role is Role.ARGUMENT and position == 0
            fits = candidate.predicate and (not describes or takes_adjective)
        if fits:
            return position
    return len(candidates) - 1
