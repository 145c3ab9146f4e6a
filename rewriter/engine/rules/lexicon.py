"""The word lists behind the rules. Nouns and verbs are lemmas unless a list says otherwise."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PEOPLE = _words("""
    acrobat actor actress adult agent aide anchor apprentice archer architect artisan artist assistant associate
    astronaut athlete attendant attorney aunt author baby bachelor ballerina barber barista beginner bishop blacksmith
    blonde bodyguard boss boxer boy boyfriend bride brother brunette buddy butcher butler cadet candidate captain
    carpenter cashier catcher celebrity champion character chauffeur cheerleader chef chief child citizen classmate
    clerk client clown coach colleague comic commander commentator commuter companion competitor conductor constable
    contestant cook cop counselor courier cousin cowboy cowgirl coworker crewmate curator dad dancer daughter
    decorator demonstrator dentist deputy detective diplomat director dj doctor driver dude editor elder emperor
    employee empress engineer expert fan father fellow female fiance folk friend gal geisha girl girlfriend goalie
    goldsmith grandchild granddaughter grandfather grandma grandmother grandpa grandparent grandson granny groom guard
    guest guide guru guy gymnast hero host hostess human husband individual infant inspector instructor janitor judge
    junior kid king lad lady lass leader lifeguard lifesaver local lumberjack magician maid maiko majorette male man
    manager mascot masseuse master matador mate mayor mechanic medic member mentor merchant mime minister model mom
    mommy monk mother mountaineer mum nanny narrator native neighbor neighbour nephew newscaster niece novice nun
    nurse officer official operator opponent orator owner paramedic parent participant partner passerby patient patron
    pedestrian peer people person pilot pioneer pirate pitcher player police pope potter president priest prince
    princess pro professional professor pupil queen ranger recruit ref referee representative resident rival rookie
    sailor samurai scout sculptor seamstress secretary senior sergeant servant shepherd sheriff sibling singer sister
    soldier son speaker spectator steward stewardess stranger student sumo supervisor surfer surgeon survivor tailor
    teacher teammate teen tenant toddler tot tourist trainee trainer tutor twin umpire uncle vendor vet veteran victim
    visitor vocalist volunteer waitress warrior wife witness woman worker youngster youth
""")
GROUPS = _words("""
    audience band cast choir class club company couple crew crowd duo everybody everyone family gang group orchestra
    pair party public squad staff team trio troupe
""")
BODY_PARTS = _words("finger hand")
# "A line of dancers" is as human as its dancers.
COLLECTIVES = _words("""
    amount assortment bunch circle couple crowd dozen group half handful hundred kind line lot majority number pair
    panel plenty rest row series set team thousand ton type variety
""")
PERSONAL_PRONOUNS = _words("anyone everybody everyone he her him i nobody she somebody someone them they who you")
# Stand for whatever was mentioned before, which in a caption is usually people.
STAND_INS = _words("all another both each few five four many more most one other others several six some three two")
PLURALS = _words("all both children few i many men most people police several some them themselves they we women you")
RECIPROCALS = (["each", "other"], ["one", "another"])
PERSON_ENDINGS = ("man", "men", "person", "er", "ist", "ian")
THINGS_WITH_PERSON_ENDINGS = _words("""
    answer banner barrier batter beer bleacher blender blower border bumper burger butter center chapter charger
    cleaner clipper computer conditioner container cooler corner counter cover cucumber curler cutter cylinder danger
    deer diaper dinner disclaimer dishwasher drawer drier dryer eraser eyeliner feather filter fist flower freezer
    grinder hamburger hammer hamster helicopter holder ladder lawnmower layer leather letter lever lighter list
    lobster locker marker matter meter mixer monster mower newspaper number order paper pepper pier planter plaster
    plier polisher poster powder printer propeller razor remover retriever river roller rooster rubber ruler sander
    scooter scraper sharpener shoulder shower sneaker snowblower snowman soccer spider spinner sprayer sprinkler
    steamer sticker strainer summer sweater terrier thermometer tiger timer toaster tower trailer trimmer twist
    underwater wallpaper washer water weather winter wrapper wrist
""")
# Nouns on none of these lists count as human when they do one of these things.
HUMAN_VERBS = _words("""
    applaud ask bow celebrate chat cheer clap dance demonstrate describe discuss drink eat explain grab hug interview
    introduce kiss kneel laugh lecture narrate perform pick practice put shave shout sing sip smile speak talk teach
    thank throw tie walk wash wipe write yell
""")
ANIMALS = _words("""
    animal bird bull calf camel cat chicken cow dog duck elephant fish goat horse kitten kitty monkey parrot pet pig
    pony poodle puppy shark sheep
""")
FOOTAGE = _words("""
    advertisement animation camera caption clip closeup commercial credit film footage frame graphic image intro
    introduction logo montage movie outro photo picture recap replay scene screen segment sequence shot slide
    slideshow text title video view word
""")
COLOURS = _words("black blue brown gray green grey white yellow")
ATTIRE = _words("clad dress wear")

# Verbs that name no action, whoever their subject is.
STATES = _words("""
    appear be become belong consist contain disappear feature feel have include know like love need own reappear
    remain resemble seem want wear
""")
HAD_AS_ACTIONS = _words("conversation drink fun seat")
# "is seen", "is shown": participles that only say that something is on screen.
VIEWING = _words("captured depicted displayed featured filmed heard pictured seen showed shown viewed")
# Participles that describe a posture, and so an action, although they look passive.
POSTURES = _words("""
    bent crouched engaged gathered huddled hunched kneeled knelt leaned lined perched positioned sat seated squatted
    stood
""")
POSTURE_VERBS = _words("crouch kneel lay lean lie seat sit squat stand")
# What things do, so that after a noun their participle describes the noun.
THING_VERBS = _words("""
    appear attach burn come connect contain cover drip flash float flow fly grow hang lead overlook protrude read
    scroll stick surround
""")
# Verbs that make one action with the verb that follows them.
PHASES = _words("attempt begin commence continue finish keep proceed resume start stop try")
TAKE_GERUND = PHASES | _words("""
    avoid come complete demonstrate do end enjoy go like love practice practise prepare quit recommend simulate
""")
# "-ing" words that work as prepositions.
LINKING_PARTICIPLES = _words("""
    according concerning depending during facing featuring including involving regarding using wearing
""")
# Nouns that end in "-ing", and are taken for participles after another noun or "and".
ING_NOUNS = _words("""
    awning bedding building carpeting ceiling clothing dressing earring evening fencing flooring frosting icing
    landscaping lettering lighting morning netting opening padding railing seasoning setting siding something stuffing
    thing topping wedding wording writing
""")
# Verbs that need no object, so "she laughs and rolls the dough" does not share one.
INTRANSITIVE = _words("""
    aim appear applaud approach arrive begin bend bounce bow celebrate cheer clap climb come continue crash crawl
    crouch cry dance demonstrate dismount dive drive end enter exclaim exit explain fall fight finish flip gasp
    gesture giggle glide go grin help hop hurry jog join jump kneel land laugh lay lean leap leave lie listen look
    march miss move nod pause perform play point pose practice pray race reach relax rest return ride rise run rush
    score scream shoot shout shrug sigh sing sit skate ski sleep slide slip slow smile smoke speak spin squat stand
    stare start step stop stretch struggle stumble surf swim talk try tumble turn twirl wait walk watch wave whistle
    win wink work yell
""")
# Words that the tagger takes for nouns, but that after "and" are nearly always verbs.
USUALLY_VERBS = _words("""
    agree answer applaud assist bark bend blink blow bounce bow catch celebrate chat cheer clap climb collapse
    complain continue cough crash crawl crouch cry dance demonstrate disappear discuss dismount dive drink end enter
    escape exhale exit explain fail faint fall finish frown gasp gather gesture giggle glance glide grab grin hide
    hold hug hurry inhale kneel land laugh lean leap listen look lose miss nod pause play point pose pray reach react
    recover relax repeat reply retreat return rinse run rush salute score scream scrub search shave shoot shout shrug
    shuffle sigh sing sit sleep slide slip smile sneeze sniff speak stagger stand stare start steer stop stroll
    stumble succeed surf swim talk throw tumble wait walk wander watch wave whisper whistle win wince wink wipe yawn
    yell
""")
# Words that are verbs after a subject or a singular noun, and nouns after a plural: "does turns and flips".
LIKELY_VERBS = USUALLY_VERBS | _words("""
    approach attempt balance box brush chop clean comb cut drop dry end exercise fight flip hit hop iron jog jump kick
    kiss lead leave lift march mix mount move mow paddle paint pan pass pedal place practice press pull punch push
    race rake rest ride roll rub run serve shake shoot shovel show skate skateboard ski smoke spin splash spray spread
    sprint squat step stir stretch struggle sweep swing touch turn twirl twist use vacuum wash weld work wrap wrestle
    zoom
""")
TAKE_BARE_OBJECTS = _words("do hold knit make play swim throw wash")
# Plurals that stay nouns after "a hat and": they are seldom verbs in a caption.
USUALLY_NOUNS = _words("""
    arm back ball bar board boat boot bottle bowl bush card chair clip coat color cone costume credit cup dish dog
    drum egg eye face finger flag flower glass glove hand head hip horse instrument knee leg light line mat nail name
    pant paper pin plant plate pole rock rope scissor shirt shoe short shot shoulder side sign sock spice stick stunt
    supply table tile tire toe tool towel toy tree trick tube ups wall weight wheel window word
""")
# The first words of activities whose names are two words: "belly dancing", "rock climbing".
ACTIVITY_WORDS = _words("""
    arm belly blow break bungee cheer figure horseback hula ice jet jump kite long paddle pole rock roller salsa scuba
    skate sky snow sumo tap wake water wind
""")
ACTIVITIES = _words("""
    blading boarding climbing dancing diving drying fishing hooping jumping leading riding roping skating skiing
    surfing tubing vaulting wrestling
""")

# Each of these may open a clause that becomes a sentence of its own.
COORDINATORS = _words("and but plus then yet")
TIME_LINKS = _words("after although as before once though till until when whenever where whereas while whilst")
PAUSES = frozenset({",", ";", ":", "-", "--", "—", "–"})
CONNECTORS = COORDINATORS | TIME_LINKS | PAUSES
# A clause that one of these opens stays inside the clause before it.
EMBEDDERS = _words("because how if like since so than that unless what whatever whether which whom whose why")
ARTICLES = _words("a an every his its my the their your")
PARTICLES = _words("along around behind down inside off out outside over together up")
SEQUENCE_WORDS = _words("""
    afterward afterwards also eventually finally first firstly however initially lastly later meanwhile next now
    secondly soon subsequently then thereafter
""")
TIME_NOUNS = _words("""
    beginning bit clip conclusion end meantime minute moment point scene second start that this time video while
""")
CLOSING_PHRASES = [
    phrase.split()
    for phrase in (
        "in the end",
        "at the end",
        "in the beginning",
        "in the beginning of the video",
        "at the end of the video",
        "as well",
        "after that",
        "too",
    )
]
FUNCTION_WORDS = _words("""
    about across and another as at be by can down for from he her herself him himself his in into it its not of off on
    onto or other out she some someone that their them themselves they this to up with
""")
NOMINATIVE = {"him": "he", "her": "she", "them": "they", "himself": "he", "herself": "she", "themselves": "they"}
ACCUSATIVE = {"he": "him", "she": "her", "they": "them"}

# Slips that are frequent in captions and can mean nothing else. Patterns are regular expressions.
TYPOS = {
    r"\bback (and|an) fourth\b": "back and forth",
    r"\b(on|in) front (?=the|a|an)": "in front of ",
    r"\binfront\b": "in front",
    r"\b(lets?)'s\b": "lets",
    r"\beach others\b": "each other's",
    r"\b(?<!of )(a|the) women (?=is\b|[a-z]+[^s']s\b)": r"\1 woman ",
    r"\ba women\b": "a woman",
    r"\ba men\b": "a man",
    r"\b(?<!of )the men (?=is\b)": "the man ",
    r"\bfrom a far\b(?! [a-z])": "from afar",
    r"(?<=[a-z]) an (?=[b-df-gj-np-tv-z][a-z]+(s|ing)\b)": " and ",
    r"\b(in|on|to|of) he (?=[a-z])": r"\1 the ",
    r"\bhe (?=(man|woman|boy|girl|person)\b)": "the ",
    r"\bbeings to\b": "begins to",
    r"\bthere (?=(hands|arms|heads|feet|legs|faces|way|hair|bodies|routine)\b)": "their ",
    r"\bhoping (?=along|around|down|up|on|over|back)": "hopping ",
    r"\b(the|a|is|and|in|on|to|of) \1\b": r"\1",
}
