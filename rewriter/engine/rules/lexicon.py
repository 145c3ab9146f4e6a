"""The word lists behind the rules. Nouns and verbs are lemmas unless a list says otherwise."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PEOPLE = _words("""
    acrobat actor actress adult agent aide anchor apprentice archer architect artisan artist assassin assistant
    associate astronaut athlete attendant attorney aunt author baby bachelor ballerina bandit barber barista beginner
    bishop blacksmith blonde bodyguard boss boxer boy boyfriend bride brother brunette buddy butcher butler cabbie
    cadet candidate captain carpenter cashier catcher celebrity champion character chauffeur cheerleader chef chief
    child citizen classmate clerk client clown coach colleague colonel comic commander commentator commuter companion
    competitor comrade conductor constable contestant convict cook cop corporal counselor courier cousin cowboy
    cowgirl coworker crewmate curator dad dancer daughter decorator demonstrator dentist deputy detective diplomat
    director dj doctor driver dude duke editor elder emperor employee empress engineer expert fan father fellow female
    fiance fiancee folk friend gal geisha girl girlfriend goalie goldsmith grandchild granddaughter grandfather
    grandma grandmother grandpa grandparent grandson granny groom guard guest guide guru guy gymnast hero host hostage
    hostess human husband individual infant inmate inspector instructor janitor judge junior kid king knight lad lady
    lass leader lieutenant lifeguard lifesaver local lord lumberjack magician maid maiko majorette male man manager
    marine mascot masseuse master matador mate mayor mechanic medic member mentor merchant mime minister model mom
    mommy monk mother mountaineer mum nanny narrator native neighbor neighbour nephew newscaster niece novice nun
    nurse officer official operator opponent orator owner pal paramedic parent participant partner passerby patient
    patron pedestrian peer people person pilot pioneer pirate pitcher player police pope potter president priest
    prince princess pro professional professor pupil queen ranger receptionist recruit ref referee representative
    resident rival rookie roommate sailor samurai scientist scout sculptor seamstress secretary senior sergeant
    servant shepherd sheriff sibling singer sister soldier son speaker spectator spy steward stewardess stranger
    student sumo supervisor surfer surgeon survivor suspect tailor teacher teammate teen tenant thief thug toddler tot
    tourist trainee trainer tutor twin umpire uncle vendor vet veteran victim villain visitor vocalist volunteer
    waitress warrior widow wife witch witness wizard woman worker youngster youth
""")
GROUPS = _words("""
    audience band cast choir class club company couple crew crowd duo everybody everyone family gang group orchestra
    pair party public squad staff team trio troupe
""")
BODY_PARTS = _words("finger hand")
# Parts of a person that are no subject: "her eyes close".
ANATOMY = _words("arm body brow cheek chest eye eyebrow face gaze hair head jaw knee leg lip mouth shoulder tooth")
# "A line of dancers" is as human as its dancers.
COLLECTIVES = _words("""
    amount assortment bunch circle couple crowd dozen group half handful hundred kind line lot majority number pair
    panel plenty rest row series set team thousand ton type variety
""")
PERSONAL_PRONOUNS = _words("anyone everybody everyone he her him i nobody she somebody someone them they who you")
# Stand for whatever was mentioned before, which in a caption is usually people.
STAND_INS = _words("all another both each few five four many more most one other others several six some three two")
NO_ONE = _words("no nobody none nothing")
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
    applaud ask bow celebrate chat cheer clap dance demonstrate describe discuss drink eat explain frown gasp gesture
    glance grab grin hug interview introduce kiss kneel laugh lecture mutter narrate nod perform pick practice put
    shave shout shrug sigh sing sip smile smirk sob speak stare talk teach thank throw tie walk wash weep whisper
    wince wink wipe write yell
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
# Nouns that need no article, so that a bare one is neither a name nor a command: "Smoke rises", "salt and pepper".
MASS_NOUNS = _words("""
    air batter blood bread broth butter cheese cream curry darkness dawn daylight debris dirt dough dust fire fish
    flour fog food ginger grass ice juice light lightning liquid milk mint mist moonlight mud music night oil paper
    pasta paste pepper powder rain rice salt sand sauce smoke snow soup spice steam stock sugar sunlight sweat thunder
    time traffic water wind wine
""")
COLOURS = _words("black blue brown gray green grey white yellow")
ATTIRE = _words("clad dress wear")

# Verbs that name no action, whoever their subject is.
STATES = _words("""
    appear be become belong consist contain disappear feature feel have include know like loom love need own reappear
    remain resemble seem want wear
""")
HAD_AS_ACTIONS = _words("bite conversation drink fun look seat sip")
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
    aim appear applaud approach arrive beam begin bend blink blush bounce bow celebrate cheer chuckle clap climb
    collapse come continue cower crash crawl cringe crouch cry dance demonstrate dismount dive drive end enter exclaim
    exit explain fall fight finish flinch flip freeze frown gape gasp gaze gesture giggle glance glare glide go
    grimace grin groan gulp help hesitate hop hug hurry jog join jump kiss kneel land laugh lay lean leap leave lie
    listen look march miss move nod pant pause perform play point pose pout practice pray race reach recoil relax rest
    retreat return ride rise run rush score scowl scream shiver shoot shout shrug shudder sigh sing sit skate ski
    sleep slide slip slow smile smirk smoke sneer sneeze sniffle sob speak spin squat squint stagger stand stare start
    step stiffen stir stop stretch struggle stumble surf swallow swim talk tremble try tumble turn twirl wait wake
    walk watch wave weep whistle win wince wink work yawn yell
""")
# Words that the tagger takes for nouns, but that after "and" are nearly always verbs.
USUALLY_VERBS = _words("""
    agree answer applaud assist bake bark bend blink blow blush bounce bow catch celebrate chat cheer chuckle clap
    climb collapse complain continue cook cough crash crawl cringe crouch cry dance demonstrate disappear discuss
    dismount dive drink end enter escape exhale exit explain fail faint fall finish flinch frown gape gasp gather
    gesture giggle glance glare glide grab grimace grin gulp hide hold hug hurry inhale kneel land laugh lean leap
    listen look lose miss nod pause play point pose pour pout pray reach react recoil recover relax repeat reply
    retreat return rinse run rush salute score scowl scream scrub search serve shave shoot shout shrug shudder shuffle
    sigh simmer sing sit sleep slide slip smile smirk sneer sneeze sniff sob speak squint stagger stand stare start
    steer stir stop stroll stumble succeed surf swallow swim talk throw tumble wait walk wander watch wave whisper
    whistle win wince wink wipe yawn yell
""")
# Words that are verbs after a subject or a singular noun, and nouns after a plural: "does turns and flips".
LIKELY_VERBS = USUALLY_VERBS | _words("""
    approach attempt balance box brush chop clean comb cut drop dry end exercise fight flip hit hop iron jog jump kick
    kiss lead leave lift march mix mount move mow paddle paint pan pass pedal place practice press pull punch push
    race rake rest ride roll rub run serve shake shoot shovel show skate skateboard ski smoke spin splash spray spread
    sprint squat step stir stretch struggle sweep swing touch turn twirl twist use vacuum wash weld work wrap wrestle
    zoom
""")
# What instructions tell people to do with things. In a command these are verbs, whatever the tagger says.
HANDLING_VERBS = _words("""
    add adjust allow apply arrange attach bake baste beat blanch blend boil braise bring broil brown brush chill chop
    coat combine cook cool cover crack crush cut dice dip discard dissolve divide drain dredge drizzle drop dry fill
    flatten flip fold fry garnish grate grill grind heat insert julienne keep knead ladle lay layer leave let
    marinade marinate mash measure melt mince mix peel place plate poach pour preheat prepare press puree put reduce
    remove repeat rinse roast roll rub saute sauté scoop scramble scrape seal sear season serve set shake shape shred
    sift simmer skewer slice smash soak spray spread sprinkle squeeze steam stir strain stuff take taste thicken tie
    toast top toss transfer trim turn wash whip whisk wipe wrap
""")
COMPOUND_VERBS = (["deep", "fry"], ["pan", "fry"], ["shallow", "fry"], ["stir", "fry"])
# Commands to the viewer or the camera.
VIEWING_COMMANDS = _words("fade pan see watch zoom")
TAKE_BARE_OBJECTS = _words("carry clean do hold knit make play ride sharpen swim take throw wash")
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
PLACE_ADVERBS = _words("again back downstairs elsewhere indoors inside nearby outdoors outside upstairs")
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
    r"^((?:a |the )?person) (they|he|she) ": r"\1 ",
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
