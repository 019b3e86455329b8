"""Things people say that belong to no mission unless a roster claims them. Model-written for this project.

They show the fit what "none of these" looks like. One that resembles a mission's own examples is left out.
"""

from typing import Final


def _lines(block: str) -> tuple[str, ...]:
    return tuple(said.strip() for line in block.strip().splitlines() for said in line.split("|"))


# Talk that has no subject of its own: it leans on what was said before, or on nothing.
SMALL_TALK: Final = _lines("""
hi | hello there | hey, good morning | good evening, anyone around? | how are you doing today | nice to meet you
bye for now | see you later, good night | thanks | thank you so much, that was helpful | cheers, much appreciated
no thanks, that will be all | that's everything I needed | nothing else for today | great, thanks for your help
ok | okay then | alright, got it | yes | yes please | yeah, that's right | yep, correct | sure, why not | of course
no | nope, not that one | no, not right now | not really | maybe later | I'm not sure yet | I don't know | I don't mind
go ahead | please do it | carry on | keep going | let's do that | go for it | try again | do it once more | undo that
wait a moment | hold on | stop | never mind | forget it | leave it as it is | sorry, my mistake | oops
sounds good to me | that works for me | perfect | that would be great | fine by me | I like that one | cool, nice
that's wrong | that isn't what I asked | you don't understand me
this is useless | I'm not happy with this | still nothing
why? | how come | what do you mean | can you explain that | tell me more about it | give me the details | for example?
is that so? | are you sure | really?
what else is there | are there any others | show me another one | any alternatives?
the first one | the second option please | the last one you said | both of them | all of them | neither | the other one
what about the rest | and after that? | what happens next | same as before | same again but smaller | make it shorter
can you change it | actually make it three | a bit more | less than that | how long will that take | how much is that
where is that | when is it | who is that
which one do you suggest | what is it called | is it any good | is it possible
tomorrow | next Tuesday | on the 12th of June
at half past six in the evening | this weekend | around 10 am | for two days
two | just one | four people | about fifty | 250 | 31870 | 3.5 | 20 percent | it's 555 0142 | number 7
in Denver | from Lisbon | near Nairobi | I live in Osaka | my name is Maria | it's for John Smith | sam@example.com
help | I need some help | I have a question | can you do something for me | I want to know something | please reply
I would like some information | I have a problem | are you there? | can you hear me | who am I talking to | test
lol | haha that's funny | hmm | wow | ugh | oh I see | whatever | I'm bored | I love you | you are stupid | good job
hola, buenos días | merci beaucoup | ich verstehe nicht | kya haal hai | tudo bem com você | 你好 | спасибо | ありがとう
""")

GIBBERISH: Final = _lines("""
asdf | qwerty uiop | jkjk hhgf | xzvb nmqp wrt | aaaaaa | blah blah blah | lorem ipsum dolor sit amet | foo bar baz
""")

# Requests and remarks from all over life.
OTHER_SUBJECTS: Final = _lines("""
how do I make a mushroom risotto | what can I bake with overripe bananas | how long should an egg boil
which wine goes with lamb | is it safe to eat raw cookie dough | find a good sushi place for dinner | order me a pizza
will it rain this afternoon | how cold does it get in Iceland in winter | why do hurricanes spin
who won the match last night | how many players are on a rugby team | when do the next Olympics start
explain the offside rule | which team has the most championships | teach me a good chess opening
who painted the ceiling of the Sistine Chapel | when did the Roman empire fall | what started the first world war
who was the first woman in space | how were the pyramids built | tell me about the life of Napoleon
what is the capital of Mongolia | how tall is Kilimanjaro | which river is the longest | how many people live in Brazil
how far away is the moon | what is a black hole | why is the sky blue | how do vaccines work | what are atoms made of
what causes earthquakes | how does a jet engine work | who invented the telephone | is climate change getting worse
what do pandas eat | how long do turtles live | why does my cat knock things over | how do I train a puppy to sit
are dolphins mammals | what kind of bird has a red chest | my goldfish looks ill
when should I plant tomatoes | how do I get rid of weeds in the lawn | why are the leaves on my fern turning yellow
how do I fix a dripping tap | get a wine stain out of a carpet | what colour should I paint the bedroom
the washing machine is making a noise | how do I hang a shelf | I need a plumber | there are ants in my kitchen
turn off the living room lights | lock the front door | set the heating to twenty degrees
I have a headache and a fever | what are the symptoms of diabetes | how much ibuprofen can I take | I can't fall asleep
how can I lose weight | give me a workout for my legs | how do I start running | I feel anxious all the time
play some jazz | who sings this song | how do I tune a guitar | when is their new album coming out
recommend a film for tonight | who starred in that thriller | what's on television | how does the series end
suggest a good novel | who wrote Pride and Prejudice | write a poem about the sea | tell me a bedtime story
tell me a joke | give me a riddle | let's play a game | how do I beat the final boss | what does my horoscope say
what's in the news today | who is going to win the election | what does the prime minister do | how is a law passed
is that actor married | how old is the king | who is the richest person alive
what is the meaning of life | do we have free will | what do Buddhists believe | what did my dream mean
what is the square root of 196 | solve this equation for x
how many ounces are in a kilo | help with my geometry homework
how do you say good luck in Italian | what does ephemeral mean | what's another word for happy | how can I learn Korean
which universities are best for engineering | how do I study for an exam | when does the school term begin
how should I prepare for a job interview | are you hiring | how do I ask for a raise | my boss is driving me mad
should I invest in gold | how is the stock market doing | what is inflation | what will bitcoin be worth next year
how do I get a mortgage | how much is my house worth | find a flat to rent | can my landlord evict me
I need a lawyer | how do I write a will | how do I register to vote | where do I renew my driving licence
what should I see in Prague | book a flight to Tokyo | find a hotel by the beach | when is the next train
which trails are good for hiking | what do I need for a camping trip | where can I go fishing
my car won't start | which electric car is best | how do I mend a bicycle puncture | where can I park downtown
my laptop is running slowly | how do I take a screenshot | my phone battery drains fast | the printer is jammed
what is artificial intelligence | how do I sort a list in Python
how do I get more followers | delete my holiday photos
send a message to my sister | read me my latest email | wake me up at seven | what time is it in Sydney
what should I wear to a wedding | where can I buy running shoes | how do I tie a bow tie | I need a haircut
which moisturiser suits dry skin | do you sell umbrellas
what time does the library close | where is the nearest pharmacy
what should I get my mum for her birthday | ideas for a first date | how do I apologise to a friend
my toddler won't stop crying | suggest a name for a baby girl | plan a surprise party | when is Easter this year
how do I knit a scarf | teach me to draw faces | which camera is good for beginners | how do I fold a paper crane
how do I recycle batteries | where can I volunteer | how do solar panels work | how is glass made
I went for a walk this morning | my brother is visiting next week | it has been a long day | we just moved to a new town
the quick brown fox jumps over the lazy dog | purple elephants dance on the roof | once upon a time there was a dragon
""")

# An English encoder finds all texts of another language alike. These show that the language alone is no match.
OTHER_LANGUAGES: Final = _lines("""
¿qué tiempo hace hoy? | cómo se prepara una tortilla | quiero ver una película | quién ganó el partido de ayer
mi perro no quiere comer | cuál es la montaña más alta del mundo | me gusta mucho la música
wie wird das Wetter morgen | ich möchte einen Kuchen backen | wer hat das Spiel gewonnen | was ist die Hauptstadt
mein Hund will nicht fressen | kannst du mir einen Witz erzählen | warum ist der Himmel blau
quel temps fait-il demain | comment faire des crêpes | je voudrais voir un film | qui a gagné le match
mon chat ne mange plus | pourquoi le ciel est bleu | quelle est la plus haute montagne
vai chover amanhã? | como fazer um bolo de cenoura | eu quero ouvir música | quem ganhou o jogo
che tempo fa domani | come si cucina il risotto | vorrei vedere un film | chi ha vinto la partita
明天会下雨吗 | 饺子怎么包 | 我想听音乐 | 谁赢了比赛 | 为什么天是蓝色的 | 请给我讲个笑话 | 这座山有多高
这本书怎么样 | 蛋糕怎么做 | 那是什么动物 | 我今天很开心 | 可以推荐一首歌吗
明日は雨が降りますか | カレーの作り方を教えてください | 音楽を聴きたいです | 誰が試合に勝ちましたか
будет ли завтра дождь | как испечь пирог | я хочу послушать музыку | почему небо голубое
""")
