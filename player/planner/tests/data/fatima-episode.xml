<!-- An episode for the FearNot! files, which come without one. Its paths are those of the corpus. -->
<Episode actions="Actions.xml" goals="GoalLibrary.xml">
  <Cast>
    <Character name="John" role="roles/Victim.xml"/>
    <Character name="Luke" role="roles/Bully.xml"/>
  </Cast>
  <Properties>
    <Property name="John(type)" value="character"/>
    <Property name="John(role)" value="Victim"/>
    <Property name="John(pose)" value="standing"/>
    <Property name="John(strength)" value="4"/>
    <Property name="Luke(type)" value="character"/>
    <Property name="Luke(role)" value="Bully"/>
    <Property name="Luke(pose)" value="standing"/>
    <Property name="Luke(strength)" value="8"/>
    <Property name="book(type)" value="object"/>
    <Property name="book(owner)" value="John"/>
  </Properties>
  <Opening><Event subject="Luke" action="SpeechAct" target="John" parameters="tease"/></Opening>
</Episode>
