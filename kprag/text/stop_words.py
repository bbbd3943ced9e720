"""Words that cannot start or end a keyphrase."""

from functools import cache

# Function words only. The usual lists also hold nouns, such as "system", "trabajo" and "Recht".
FUNCTION_WORDS = {
    "en": """
        a about above across after again against all almost along already also although always am
        among an and another any anyone anything are aren't around as at be because been before
        behind being below besides between beyond both but by can can't cannot could couldn't did
        didn't do does doesn't doing don't during e.g. each either else et etc even ever every
        everyone everything few for from furthermore had hadn't has hasn't have haven't having he
        he'd he'll hence her here hers herself him himself his how however i i'd i'll i'm i've
        i.e. if in indeed instead into is isn't it its itself just many may me might more moreover
        most much must my myself namely neither never nevertheless no nor not nothing now of off
        often on once only onto or other others otherwise our ours ourselves out over per perhaps
        quite rather really s same several shall she should shouldn't since so some someone
        something still such than that the their theirs them themselves then there thereby
        therefore these they they'd they'll they're they've this those though through throughout
        thus to too toward towards under unless until up upon us versus very via vs was wasn't we
        we'd we'll we're we've were weren't what whatever when whenever where whereas whereby
        wherein whether which while who whom whose why will with within without won't would
        wouldn't yet you you'd you'll you're you've your yours yourself
    """,
    "de": """
        ab aber alle allem allen aller alles als also am an andere anderen auch auf aus bei beide
        beiden beim bereits bis bzw da dabei dadurch dafür daher damit dann darauf das dass daß
        dazu dem den denen denn der deren des dessen die dies diese diesem diesen dieser dieses
        doch dort du durch ein eine einem einen einer eines einige er es etwa etwas für ganz gegen
        gibt habe haben hat hatte hatten hier ich ihm ihn ihnen ihr ihre ihrem ihren ihrer im
        immer in indem ins ist je jede jeder jedes jedoch kann kein keine keinen können konnte
        konnten lassen lässt man mehr mein meine mich mir mit muss müssen nach neben nicht noch
        nun nur ob oder oft ohne schon sehr sei sein seine seinem seinen seiner seit selbst sich
        sie sind so solche soll sollen sollte sondern sowie sowohl über um und uns unser unsere
        unter viel viele vom von vor während war waren was wegen weil welche welcher wenn wer
        werden wie wieder will wir wird wo worden wurde wurden würde z.b. zu zudem zum zur
        zwischen
    """,
    "es": """
        a además al algo algunas algunos ante antes aquí así aunque bajo cada como cómo con contra
        cual cuales cuando de debe deben del desde después donde durante e el él ella ellas ello
        ellos en entre era eran es esa esas ese eso esos esta está están estar estas este esto
        estos fue fueron ha había hace hacia han hasta hay hemos la las le les lo los más me
        mediante menos mi mientras misma mismo mucho muchos muy ni no nos nosotros nuestra nuestro
        o otra otras otro otros para pero poco por porque puede pueden que qué quien se sea según
        ser será si sí sido siendo sin sino sobre solo sólo son su sus tal también tan tanto tiene
        tienen toda todas todo todos tras tu u un una unas uno unos y ya yo
    """,
    "fr": """
        à afin ainsi alors après au aucun aucune aujourd'hui auprès aussi autre autres aux avait
        avant avec avoir avons ayant beaucoup bien ça car ce ceci cela celle celles celui
        cependant certaines certains ces cet cette ceux chaque chez ci comme comment contre dans
        de déjà depuis des dès deux doit doivent donc dont du également elle elles en encore enfin
        ensuite entre est et étaient était étant été être eux faire fait font grâce ici il ils je
        la là laquelle le lequel les lesquelles lesquels leur leurs lors lorsque lui ma mais me
        même mêmes mes moins mon ne ni non nos notamment notre nous on ont or ou où par parfois
        parmi pas pendant permet permettant permettent peu peut peuvent plus plusieurs pour
        pourquoi puis quand que quel quelle quelles quelques quels qui sa sans se selon sera ses
        si soit sommes son sont sous souvent sur tel telle telles tels toujours tous tout toute
        toutes très trois trop tu un une vers via vos votre vous y
    """,
    "it": """
        a abbiamo ad agli ai al alcune alcuni alla alle allo altre altri altro anche ancora
        attraverso che chi ci ciò come con contro così cui da dagli dai dal dalla dalle degli dei
        del della delle dello di dopo dove durante e è ed era erano essere fa fra già gli ha hanno
        i il in inoltre io la le lei lo loro lui ma mentre mi molto ne negli nei nel nella nelle
        nello noi non nostra nostro o ogni per perché però più poi possono può quale quali quando
        quanto quella quelle quelli quello questa queste questi questo quindi se sempre senza si
        sia solo sono sotto sua sue sugli sui sul sulla sulle suo suoi tale tra tutte tutti tutto
        un una uno vengono viene
    """,
    "nl": """
        aan al alle alleen als andere ben bij binnen daar daarom dan dat de deze die dit door dus
        echter een elk elke en er geen had hadden heb hebben heeft hem het hier hij hoe hun ik in
        is je kan kunnen maar me meer men met mijn moet moeten na naar niet nog nu of om omdat
        onder ons onze ook op over te tegen tijdens toch toen tot tussen u uit van veel via voor
        waar waarin waren was wat we wel welke werd werden wie wij wil worden wordt zal ze zeer
        zelf zich zij zijn zo zoals zonder zou zullen
    """,
    "pt": """
        a à ainda além algumas alguns antes ao aos apenas após as às assim até através cada com
        como contra da das de depois desde desta deste deve do dos durante e é ela elas ele eles
        em entre era eram essa essas esse esses esta está estão estas este estes eu foi foram há
        isso isto já lhe mais mas me menos mesmo meu minha muito na não nas nem nesta neste no nos
        nós nossa nosso num numa o onde os ou outra outras outro outros para pela pelas pelo pelos
        pode podem pois por porque quais qual quando que quem são se seja sem sendo ser será seu
        seus sido só sob sobre sua suas também tem têm ter toda todas todo todos um uma umas uns
        você
    """,
    "ru": """
        а без более будет будут бы был была были было быть в вам вас во вот все всего всех всё вы
        где да даже для до его ее её ей если есть еще ещё же за здесь и из из-за или им их к как
        какие когда которая которого которое которой котором которые который которых кроме кто ли
        либо лишь между менее меня мне могут может можно мы на над нам нами нас наш наши не него
        нее нет ни ним них но о об один однако он она они оно от очень перед по под после поэтому
        при про с свои своих свой себя со среди та так такая также такие таким таких такой там те
        тем то того тоже только том тот ты у уже хотя чем через что чтобы эта эти этим этих это
        этого этой этом этот эту я является являются
    """,
}


@cache
def stop_words(code: str) -> frozenset[str]:
    if code in FUNCTION_WORDS:
        return frozenset(FUNCTION_WORDS[code].split())
    import stopwordsiso

    # Short ones only, which leaves out most of the nouns.
    return frozenset(word for word in stopwordsiso.stopwords(code) if len(word) <= 5)
