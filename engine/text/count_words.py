"""The words around a reported count, in English, Spanish, Portuguese, Italian, French, Tagalog, Russian and Arabic."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _meanings(**groups: str) -> dict[str, str]:
    return {word: meaning for meaning, words in groups.items() for word in words.split()}


STATES = _meanings(
    dead="""dead killed died die dies deaths death fatalities fatality bodies perish perished drowned drown muertos
    muertas muerto muerta muertes fallecidos fallecidas fallecido murieron mueren fallecen fallecieron mortales fatales
    cadáveres mortos mortas morto mortes morreram morrem fatais óbitos corpos morti morte vittime morts mort mortes tués
    tuées décès patay nasawi namatay погибших погибли погибло погиб погибшими قتيل قتيلا قتلى وفاة وفيات""",
    injured="""injured wounded hurt injuries hospitalized hospitalised heridos heridas herido lesionados lesionadas
    feridos feridas ferido feriti ferite ferito blessés blessées blessé blesses sugatan nasugatan пострадавших
    пострадали пострадало пострадавшие раненых ранены ранено جريح جريحا جرحى مصاب مصابا مصابين إصابة""",
    missing="""missing unaccounted desaparecidos desaparecidas desaparecido dispersi disperso disparus disparues
    manquantes nawawala пропали пропавших مفقود مفقودا مفقودين""",
    evacuated="""evacuated evacuees evacuate evacuations displaced flee fled evacuados evacuadas desalojados desplazados
    albergados desabrigados sfollati evacuati evacuate évacués évacuées lumikas inilikas эвакуированы эвакуировано
    эвакуировали نازح نازحين""",
    stranded="""stranded trapped marooned atrapados atrapadas varados aislados ilhados soterrados intrappolati bloccati
    bloqués piégés заблокированы عالق عالقين محاصر محاصرين""",
)
"""These follow their number, as in "12 dead"."""

ACTS = _meanings(
    dead="""kill kills killed killing mata matan mató mataron matou matam mueren murieron fallecen morrem morreram
    uccide ucciso tue tué погибли погибло погиб مقتل وفاة مصرع""",
    injured="""injure injures injured injuring wounds wounded wounding hurts hiere fere feriu ferisce blesse
    пострадали пострадало пострадал ранены ранено إصابة اصابة وإصابة واصابة""",
    missing="пропали فقدان وفقدان",
    evacuated="""evacuate evacuates evacuated evacuating displaces displaced displacing evacuan evacúan evacuaron
    эвакуированы эвакуировано эвакуировали إجلاء اجلاء إخلاء نزوح""",
    stranded="strands stranding traps trapping",
)
"""These come before their number, as in "kills 12"."""

RESCUES = _words("""rescue rescues save saves airlifts frees rescata rescatan rescataron resgata resgatam salva salvano
    sauve sauvent""")
RESCUED = _words("rescued saved airlifted freed rescatados rescatadas resgatados salvati secourus sauvés спасены")
"""People who were rescued are no longer stranded."""

TOTALS = _words("""toll count number número numero cifra cantidad saldo balance balanço bilancio bilan nombre bilang
    число количество عدد حصيلة""")
LEADS_TO_TOTAL = _words("""to at is now hits hit reaches reached reach tops topped passes passed crosses crossed
    exceeds exceeded surpasses nears touches past of de é a para em en à di quota sa до достигло превысило составляет
    إلى الى :""")
TOLL_OF = STATES | _meanings(
    dead="víctimas victimas vítimas القتلى الوفيات الضحايا", injured="injury الجرحى المصابين", missing="المفقودين"
)

HOMES = _words("""homes houses home house dwellings residences casas viviendas hogares residências case abitazioni
    maisons foyers bahay домов дома منزل منزلا منازل""")
HARM = _meanings(
    destroyed="""destroyed destroys destroy destroying lost burned burnt burns razed razes gutted flattened collapsed
    leveled levelled washed destruidas destruidos destruye destruyó desplomadas colapsadas destruídas destrói distrutte
    crollate détruites nawasak разрушено разрушены تدمير انهيار""",
    damaged="""damaged damages damage damaging flooded inundated submerged dañadas afectadas inundadas danificadas
    atingidas danneggiate inagibili endommagées inondées nasira повреждено повреждены затоплено تضرر""",
)
WITHOUT = _words("without no lose lost sin sem senza sans privés walang без بدون بلا دون")
POWER = _words("""power electricity luz electricidad energía energia corrente elettricità électricité courant kuryente
    света электричества كهرباء""")

CUES = frozenset(STATES | ACTS | TOLL_OF) | HOMES | POWER | {"toll", "lives", "bilan", "bilancio"}
"""A text with none of these states no count."""

GROUPS = _meanings(
    families="families households familias famílias famiglie familles pamilya семей أسرة عائلة",
    children="children kids child niños crianças bambini enfants bata детей ребенка أطفال طفلا",
    women="women mujeres mulheres donne femmes женщин",
    responders="""firefighters firefighter firemen responders paramedics ems soldiers jawans policemen officers
    personnel bomberos militares guardias bombeiros pompiers""",
)
"""Counts of these are not counts of everyone."""

PEOPLE = _words("""people person persons ppl residents others workers passengers victims customers civilians villagers
    tourists personas pessoas persone personnes víctimas victimas vítimas jovens katao tao человек человека людей
    شخص شخصا أشخاص اشخاص""")
FILLERS = _words("""are were is was have has had been being now still already so far reported reportedly confirmed
    officially known found remain remains left also all seriously critically badly ordered forced told to feared
    believed presumed thought said and counting plus or + ' " # of los las el la le i il o os as de di du des del
    han sido son fueron resultaron están ya foram já estão sono stati ont été sont ang na ng mga ay были""")
FEARED = _words("feared fear fears believed estimated estimate estimates unconfirmed possibly temen teme estiman")
OVER = _words("""over more than above least atleast más mas mais oltre più almeno menos moins plus mahigit более больше
    свыше أكثر اكثر > tops topped passes passed crosses crossed exceeds exceeded surpasses past превысило""")
ABOUT = _words("""about around nearly almost approx approximately some roughly nears near casi cerca unos unas quase
    circa quasi environ près halos около почти نحو حوالي ~ up many""")
BEFORE_NUMBER = OVER | ABOUT | FEARED | _words("at a an al de di pelo au the as من")
REVISED = _words("""revised revises revise lowered lowers corrected corrects correction downgraded revisa corrige
    corrigido reducen rebaja rectifica revisado rivisto révisé recount recontagem""")
LOWERED = frozenset(
    tuple(pair.split("_"))
    for pair in _words("""lower_death lower_toll lower_the down_from down_to toll_drops toll_dropped toll_falls
    toll_fell toll_reduced baja_a bajó_a cai_para scende_a""")
)

NOT_PEOPLE = _words("""year years yr yrs yo old month months week weeks day days hour hours hr hrs minute minutes min
    mins seconds am pm h th st nd rd s m km kms mile miles ft feet foot meters metres cm mm inches acres percent % °
    magnitude mag richter dollars usd euros pesos rupees rs times story storey floor floors años anos anni ans días dias
    giorni jours horas ore heures grados graus gradi лет года часов عاما سنة villages districts towns cities counties
    states provinces roads schools buildings cars vehicles trains flights fires photos pics videos things ways birds
    animals cattle cows sheep goats pigs horses dogs cats pets fish chickens livestock koalas rhinos elephants whales
    dog cat cow animales vacas perros animais animali animaux trees earthquake quake aftershocks sismo terremoto
    tornado tornadoes storm typhoon hurricane flood floods blast explosion fire crash news update breaking
    litres liters gallons barrels tons tonnes""")
MONTHS = _words("jan feb mar apr april jun june jul july aug august sep sept september oct october nov november dec")
NOT_AFTER = _words("""$ £ € ₹ # rs php usd magnitude mag magnitud category cat level aged age no route highway call dial
    including includes include among incluyendo incluidos ellos eles cui dont another otros
    terminal gate platform""") | MONTHS  # fmt: skip
INCREMENTS = _words("more new additional fresh más mas nuevos")
UNREAL = _words("""if could would might will may can should not never t imagine hoax fake false rumor rumour rumors
    podría podrían poderia falso não pode podem puede pueden""")
PAST = _words("ago anniversary annually yearly aniversario hace anniversario")
PUBLISHERS = _words("times today post news herald tribune daily journal express")
IN = _words("in en em na no nel nella à au sa в في across near at")
RANGE_JOINS = _words("- – to a à or")
