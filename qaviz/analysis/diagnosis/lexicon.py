"""The English word lists: what neither the stemmer nor the word vectors know."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> list[list[str]]:
    return [group.split("/") for group in text.split()]


QUESTION_WORDS = _words("what which who whom whose when where why how")

# "The reviewer" is how a question says the passage's "I".
FUNCTION_WORDS = QUESTION_WORDS | _words("""
    a an the this that these those some any each every both either another other others such own
    i me my we us our you your he him his she her it its they them their itself himself herself
    themselves there here s am is are was were be been being do does did done doing have has had
    having can could may might must shall should will would and or but if then than so as because
    while whereas although though however thus also too very just even still yet only else of in
    on at to from by for with about into onto upon through throughout during between among across
    along around via per toward towards within besides up down out off over under since until
    many much one all whether reviewer reviewers
""")

NEGATIONS = _words("""
    not no never none neither nor cannot without non nothing nobody unable
    fail fails failed failing lack lacks lacked lacking rarely seldom
""")

# Words that frame a question, and that a passage has no need to repeat.
FRAMING_WORDS = _words("""
    type kind sort form name call known term refer example happen occur take place make get go use
    year date time day month century decade number amount percentage percent long old far thing
    person people part way consider describe say according usually often generally typically
    normally commonly mainly main like locate associate involve already able certain order
""")

NUMBER_WORDS = {
    word: group[0]
    for group in _groups("""
        0/zero 2/two/twice 3/three 4/four 5/five 6/six 7/seven 8/eight 9/nine 10/ten 11/eleven
        12/twelve 13/thirteen 14/fourteen 15/fifteen 16/sixteen 17/seventeen 18/eighteen
        19/nineteen 20/twenty 30/thirty 40/forty 50/fifty 60/sixty 70/seventy 80/eighty 90/ninety
        2nd/second 3rd/third 4th/fourth 5th/fifth 6th/sixth 7th/seventh 8th/eighth 9th/ninth
        10th/tenth 11th/eleventh 12th/twelfth 13th/thirteenth 14th/fourteenth 15th/fifteenth
        16th/sixteenth 17th/seventeenth 18th/eighteenth 19th/nineteenth 20th/twentieth
        half quarter dozen/dozens hundred/hundreds thousand/thousands million/millions
        billion/billions trillion/trillions
    """)
    for word in group
}

CALENDAR_WORDS = _words("""
    January February March April May June July August September October November December
    Monday Tuesday Wednesday Thursday Friday Saturday Sunday
""")

BASE_FORMS = {
    word: group[0]
    for group in _groups("""
        become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought
        catch/caught choose/chose/chosen come/came deal/dealt die/died/dying/death/dead
        draw/drew/drawn drive/drove/driven eat/ate/eaten fall/fell/fallen feed/fed feel/felt
        fight/fought find flee/fled fly/flew/flown get/got give/gave/given go/went/gone/goes
        grow/grew/grown/growth hear/heard hold/held keep/kept know/knew/known lead/led leave/left
        lose/lost/loss make/made mean/meant meet/met pay/paid rise/rose/risen run/ran say/said
        see/saw/seen seek/sought sell/sold send/sent show/shown sing/sang/sung sit/sat
        speak/spoke/spoken spend/spent stand/stood strike/struck take/took/taken teach/taught
        tell/told think/thought understand/understood wear/wore/worn win/won write/wrote/written
        use/used/uses/using birth/born child/children man/men woman/women marry/marriage
        believe/belief analyse/analysis/analyze succeed/success/successor
    """)
    for word in group
}

# Each entry has two sides; any word of one side is the opposite of any word of the other.
OPPOSITES = [
    (left.split(","), right.split(","))
    for left, right in _groups("""
        increase,rise,raise,grow,gain,expand,boost/decrease,fall,lower,decline,reduce,drop,shrink
        more,most,majority,maximum/less,least,fewer,fewest,few,minority,minimum
        large,larger,largest,big,bigger,biggest,great,greater,greatest,major,huge/small,smaller,smallest,minor,little,tiny
        high,higher,highest,upper,top/low,lower,lowest,bottom
        long,longer,longest/short,shorter,shortest
        first,earliest,initial,original/last,final,latest
        early,earlier,before,prior,precede,previous/late,later,after,follow,succeed,subsequent
        begin,start,open/end,finish,stop,close,cease
        old,older,oldest,ancient,former,traditional/new,newer,newest,young,younger,youngest,modern,current,currently,recent
        good,better,best/bad,worse,worst,poor
        strong,stronger,strongest,strengthen,strength,powerful/weak,weaker,weakest,weaken,weakness
        fast,faster,fastest,quick,rapid/slow,slower,slowest,gradual
        easy,easier,easiest,simple,simpler,simplest/hard,harder,hardest,difficult,complex,complicated
        rich,richer,richest,wealthy,wealth/poor,poorer,poorest,poverty
        hot,hotter,hottest,warm,warmer,heat/cold,colder,coldest,cool,cooler
        win,victory,success,gain,profit/lose,defeat,failure
        allow,permit,approve,accept,adopt,encourage,promote,enable/ban,prohibit,forbid,prevent,reject,deny,refuse,restrict
        support,defend,protect,help,favor,favour,praise,agree/oppose,attack,against,accuse,criticize,harm,condemn
        create,build,establish,found,construct/destroy,abolish,dissolve,demolish,eliminate
        include,add,join,enter,arrive,keep,remain/exclude,remove,leave,exit,depart,omit
        common,often,frequent,usual,always,typical,popular/rare,occasional,obscure
        same,similar,equal,identical/different,differ,distinct,opposite
        north,northern/south,southern east,eastern/west,western above/below inside/outside
        internal,interior,inner/external,exterior,outer import/export input/output buy/sell
        give,send/receive public/private positive/negative true/false present/absent
        ally,friend,friendly/enemy,rival,hostile peace,peaceful/war,violent birth,live,life/die
        man,male/woman,female father/mother son/daughter brother/sister king/queen husband/wife
        summer/winter day/night front,ahead/behind,back,rear forward/backward urban/rural
        wide,broad/narrow thick/thin deep/shallow heavy/light wet/dry near,nearest/far,farthest
        cheap/expensive permanent/temporary natural/artificial active/passive full/empty
        attract/repel,repulsive horizontal/vertical domestic,local/foreign,international
        liberal/conservative religious/secular unite,unify,combine/divide,separate,split
        superior/inferior safe/dangerous general/specific single/multiple optional/mandatory
    """)
]

NEGATING_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "anti", "de", "mis")
