<!-- An episode for the FearNot! files, which come without one. Its paths are those of the corpus. -->
<Episode actions="Actions.xml" goals="GoalLibrary.xml">
  <Cast>
    <Character name="John" role="roles/Victim.xml"/>
    <Character name="Luke" role="roles/Bully.xml"/>
  </Cast>
  <Properties>
    <Property name="John(role)" value="Victim"/>
    <Property name="John(pose)" value="standing"/>
    <Property name="Luke(role)" value="Bully"/>
    <Property name="Luke(pose)" value="standing"/>
    <Property name="Like(Luke,John)" value="-2"/>
    <Property name="book(type)" value="object"/>
    <Property name="book(owner)" value="John"/>
  </Properties>
  <Opening>
    <Event subject="John" action="SpeechAct" target="User" parameters="greeting"/>
    <Event subject="Luke" action="SpeechAct" target="John" parameters="tease"/>
    <Event subject="John" action="Question" target="Luke" parameters="teasedefend"/>
  </Opening>
  <Language>
    <Hear act="UserSpeech([target],suggestcopingstrategy,walkaway)"><Phrase>walk away</Phrase></Hear>
    <Hear act="UserSpeech([target],yes,*)"><Phrase>yes</Phrase></Hear>
  </Language>
</Episode>
