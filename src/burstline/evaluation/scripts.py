"""What simulated authors say. Every happening here is invented.

In a wording, `{this|that|}` stands for one of its choices, and `$place` and `$name` for a script's names.
"""

from dataclasses import dataclass, replace

from burstline.evaluation.words import invented_name


@dataclass(frozen=True)
class Script:
    """The ways to tell one event."""

    kind: str
    place: str
    name: str
    wordings: tuple[str, ...]

    @property
    def label(self) -> str:
        return f"{self.kind} {self.place}".lower().replace(" ", "-")

    @property
    def templates(self) -> list[str]:
        return [
            wording.replace("$place", self.place).replace("$name", self.name) for wording in self.wordings
        ]


def invent(number: int) -> Script:
    """A script whose names no other number has. Consecutive numbers tell different kinds of event."""
    script = SCRIPTS[number % len(SCRIPTS)]
    return replace(script, place=invented_name(2 * number), name=invented_name(2 * number + 1))


def _script(kind: str, place: str, name: str, wordings: str) -> Script:
    return Script(kind, place, name, tuple(line.strip() for line in wordings.strip().splitlines()))


SCRIPTS = (
    _script("earthquake", "New Zealand", "Wellington", """
        {Strong|Powerful|Magnitude 6.8} earthquake {hits|shakes|strikes} $place{ near $name|, no injuries yet}
        Tsunami warning {issued|in force} for $place after {a big|an offshore|a strong} earthquake
        {Just felt|Woken by|Still shaking from} the earthquake in $name{, $place|. Tsunami warning too}
        $place earthquake: {aftershocks rattle|cracked roads around|tsunami warning for} $name"""),
    _script("blackout", "Buenos Aires", "Palermo", """
        {Huge|Massive|Citywide} power outage {leaves|puts} {half of|most of} $place in the dark
        Traffic lights {are dead|are off|have failed} {across|all over} $place in a power outage
        {Substation fault|Blown transformer} in $name {blamed for|behind} the $place {power outage|blackout}
        {Candles out|No lifts|Subway stopped} here in $name, the power outage has {hit|reached} $place"""),
    _script("eruption", "Mount Etna", "Catania", """
        $place {erupts|is erupting}, {sending|throwing} volcanic ash {over|towards} $name
        Flights {cancelled|grounded|diverted} at $name as volcanic ash {pours|drifts} from $place
        {Watching|Filming|Can see} the lava flow on $place from {our roof|the beach|a balcony} in $name
        {New|Spectacular|Sudden} eruption at $place, with {a lava flow|volcanic ash|lava fountains}"""),
    _script("theft", "British Museum", "Ashcombe", """
        Thieves {steal|take|escape with} the $name diamond {from|in a raid on} the $place
        $place {closed|sealed off|shut} after the $name diamond {is stolen|vanishes} overnight
        Scotland Yard {hunts|seeks|is after} {two|masked} thieves over the $place diamond {heist|theft}
        {How do you|Who could} {steal|walk off with} the $name diamond{ from| out of} the $place"""),
    _script("grounding", "Panama Canal", "Meridian Star", """
        Container ship $name {runs aground in|is stuck in|blocks} the $place
        Tugs {struggle|are trying|race} to {free|refloat} the container ship blocking the $place
        {Dozens of|Forty|More} {tankers|vessels} queue at the $place behind the {stuck|grounded} $name
        $place {blocked|closed|at a standstill} after a container ship {loses steering|runs aground}"""),
    _script("final", "Costa Rica", "Portugal", """
        $place {beat|stun|knock out} $name {in a penalty shootout|on penalties} at the World Cup
        {What a save|Unreal goalkeeper|Last kick}! $place {win|take} the penalty shootout against $name
        $name are out of the World Cup, {beaten|sent home} by $place {after extra time|on penalties}
        $place {reach|are through to} the World Cup final after {a penalty shootout|beating $name}"""),
    _script("wildfire", "Lake Tahoe", "Juniper Ridge", """
        {Fast|Growing|Huge} forest fire near $place {forces|prompts} the evacuation of $name
        Firefighters {battle|tackle|are fighting} a {forest fire|wildfire} at $name, above $place
        {Thick|Orange|Heavy} smoke over $place from the $name {forest fire|wildfire}
        Evacuation order for $name as the forest fire {spreads towards|nears|closes in on} $place"""),
    _script("docking", "International Space Station", "Kestrel", """
        $name capsule {docks with|arrives at|reaches} the $place{ on its maiden flight|}
        Astronauts {open the hatch of|float out of} the $name capsule at the $place
        {Flawless|Smooth|Textbook} docking for the $name {spacecraft|capsule} at the $place
        Mission control {confirms|cheers} docking of the $name capsule{ with the $place| in orbit}"""),
    _script("whale", "Sydney Harbour", "Opera House", """
        A humpback whale {is swimming|has turned up|is breaching} in $place{ by the $name|}
        Ferries {halted|paused|held} as a humpback whale {and her calf enter|explores} $place
        {Just saw|Crowds watch|Got a video of} a humpback whale {beside|in front of} the $name
        Rangers {guide|escort|coax} the {humpback whale|whale and calf} out of $place"""),
    _script("strike", "Heathrow Airport", "Terminal Five", """
        Air traffic controllers {walk out|go on strike} at $place{ over pay| without notice}
        {Hundreds of|All morning} departures {scrapped|delayed} by the air traffic strike at $place
        {Stranded|Queueing for hours|Sleeping on the floor} in $name because of the $place strike
        Union says the air traffic strike at $place {will last two days|has emptied $name}"""),
    _script("flood", "Cape Town", "Table Mountain", """
        Flash floods {sweep through|swamp|hit} $place after {record|torrential} rain
        {Mudslide|Landslide} on $name as flash floods {close|cut} roads into $place
        Rescue boats {out|at work} in $place, where flash floods have {trapped drivers|filled basements}
        {Never seen|Cannot believe} rain like this in $place, {waterfalls|torrents} pouring off $name"""),
    _script("tomb", "Machu Picchu", "Sacred Valley", """
        Archaeologists {find|uncover|discover} {an intact|a hidden} royal tomb {beneath|near} $place
        {Gold masks|Textiles|Silver cups} {found|recovered} in a royal tomb at $place
        The royal tomb at $place is the {find|discovery} of the century, {say|according to} archaeologists
        Radar {leads|guides} archaeologists to a {sealed|lost} tomb between $place and the $name"""),
)  # fmt: skip

# Authors frame events and everyday topics alike, so that the framing gives no event away.
OPENERS = (
    "",
    "{Wow. |Whoa. |Oh my. |Well. |Right. |Okay. |Look: |Update: |Just in: |So. |Huh. |Heads up: |Honestly. }",
)
REMARKS = (
    "",
    ". {What a|Quite a|Such a|Strange|Long} {day|week|morning|year|time}",
    ". {My|Our} {sister|brother|neighbour|boss|friend|cousin} {just told me|sent me this|called about it}",
    ". {More|Details|Photos|Thoughts|Notes} {soon|later|to follow|below|tonight}",
    ". {Anyone|Anybody|Who} else {seeing|following|hearing} this?",
    ". {Did not|Still cannot|Could not} {believe it|take it in|look away}",
)

TOPICS = (
    "{Need|Making|Spilled|Craving} {my first|another|a strong|an iced} coffee {before work|again|right now}",
    "My {cat|dog|puppy} {is asleep on|has chewed|keeps stealing} {the sofa|my socks|the laptop|a cushion}",
    "The stock market {is flat|looks nervous|drifts up|makes no sense} {today|again|as usual|lately}",
    "{Playing|Bought|Finished|Stuck in} {a new|an old|the same} video game {all evening|with friends|again}",
    "{Cooking|Ordering|Dreaming of} {pasta|curry|pizza|soup|noodles} for {dinner|lunch} {again|today}",
    "{Back at|Skipping|Sore from|Heading to} the gym {today|again|this week|after work}",
    "{Reading|Halfway through|Lost in} {a great|a slow|another} {book|novel} {on the train|in bed|at lunch}",
)
DAILY_RITUAL = (
    "Good morning {everyone|all|friends|world}, {rise and shine|time for breakfast|have a lovely day}",
    "{Rise and shine|Alarm clock again|Up with the sun}, good morning {to you|from here|folks}",
)
WEEKLY_RITUAL = (
    "Throwback Thursday: {me|us|the family} {at school|on holiday|at the seaside} {years ago|as kids}",
    "{Found|Sharing|Dug out} {an old|a faded|a silly} {photo|picture} for Throwback Thursday",
)
ADVERT = (
    "{Win|Claim|Grab} a free {gift card|smart watch|phone case} from $name {now|today}, "
    "{limited offer|click here|follow and share} https://example.com/$name"
)
SLOGAN = "I stand with the $name petition. {Sign it|Add your name} and {pass it on|tell the council} #$name"
