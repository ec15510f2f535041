"""Everyday words that stand for one another, and that word vectors often hold apart."""

from collections import defaultdict

from qaviz.analysis.diagnosis.words import Word, stem

# Synonyms, converses ("buy" and "sell") and words of one family of relations (kinship).
_GROUPS = """
    begin/start/commence/launch/initiate/originate/open/debut
    end/finish/stop/cease/conclude/complete/terminate/halt/close
    create/produce/generate/build/construct/develop/devise/invent/design/make/form
    found/establish/create/form/organize/institute/introduce
    cause/lead/result/produce/create/trigger/prompt/induce/spark/reason/due
    change/alter/modify/convert/transform/turn/shift/switch/amend/evolve
    increase/rise/raise/grow/expand/boost/climb
    decrease/fall/lower/decline/reduce/drop/shrink/cut/diminish
    kill/murder/slay/assassinate/massacre/slaughter/execute/die
    destroy/demolish/ruin/raze/wreck
    attack/invade/assault/raid/strike/besiege
    win/defeat/beat/victory/lose/conquer/capture/seize
    buy/purchase/acquire/sell/cost/pay/price
    give/grant/award/donate/provide/supply/offer/receive/obtain/gain/earn
    allow/permit/let/enable/authorize
    ban/prohibit/forbid/outlaw/prevent/restrict/block/bar
    help/aid/assist/support/back/favor/encourage/promote
    oppose/resist/fight/opponent/rival/enemy
    need/require/demand/necessary/essential
    want/wish/seek/hope/intend/aim/goal/purpose/objective/plan
    think/believe/consider/regard/view/see/perceive/feel/opinion
    say/state/claim/argue/assert/declare/announce/specify/report
    show/demonstrate/prove/reveal/display/indicate/illustrate
    find/discover/detect/identify/observe/notice
    study/research/examine/analyse/investigate
    write/author/compose/publish/writer
    choose/select/pick/elect/appoint/nominate
    lead/head/command/govern/rule/control/direct/manage/run/chief/reign
    keep/retain/maintain/preserve/conserve/remain/stay
    contain/include/comprise/consist/hold/house
    join/unite/merge/combine/connect/link/attach/fix/ally
    divide/split/separate/partition
    move/travel/migrate/emigrate/relocate/flee/leave/depart
    carry/transport/bring/deliver/send/ship/transmit
    live/reside/inhabit/dwell/settle/population/resident
    use/employ/utilize/apply/exploit
    work/job/employ/occupation/profession/career/serve
    depend/rely/base/contingent
    replace/succeed/supplant/supersede/follow/precede
    protect/defend/guard/shield
    teach/learn/educate/train/student/school
    marry/wife/husband/spouse/wed
    father/mother/parent/son/daughter/child
    grandfather/grandmother/grandparent/grandson/granddaughter/grandchild
    uncle/aunt/nephew/niece
    brother/sister/sibling
    doctor/physician/medicine/cure/remedy/treatment
    money/fund/finance/income/revenue/budget
    law/act/statute/legislation/rule/regulation
    agreement/treaty/pact/accord/deal/contract
    war/conflict/battle/fight
    army/troops/soldier/military
    country/nation/state
    area/region/territory/land/district/zone
    ship/vessel/boat
    problem/issue/difficulty/trouble
    effect/impact/influence/affect/consequence/outcome
    method/technique/process/procedure/approach
    big/large/huge/great/vast
    biggest/largest/greatest/highest/maximum/peak
    first/earliest/initial/original
    last/final/ultimate/eventual
    important/significant/major/key/principal/primary/critical
    hard/difficult/complex/complicated
    fast/quick/rapid/speed
    today/current/modern/present/now/contemporary
    famous/known/renowned/prominent/notable
"""


def _index() -> dict[str, set[str]]:
    synonyms: dict[str, set[str]] = defaultdict(set)
    for group in _GROUPS.split():
        members = set(map(stem, group.split("/")))
        for member in members:
            synonyms[member] |= members - {member}
    return dict(synonyms)


_SYNONYMS = _index()


def are_synonyms(one: Word, other: Word) -> bool:
    return other.stem in _SYNONYMS.get(one.stem, ())
