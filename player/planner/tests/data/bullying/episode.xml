<Episode actions="actions.xml" goals="goals.xml" language="language.xml">
  <Cast>
    <Character name="John" role="john.xml"/>
    <Character name="Luke" role="luke.xml"/>
  </Cast>
  <Properties>
    <Property name="John(pose)" value="standing"/>
    <Property name="Luke(pose)" value="standing"/>
    <Property name="books(owner)" value="John"/>
    <Property name="books(place)" value="desk"/>
    <Property name="User(present)" value="True"/>
  </Properties>
  <Act name="sweep([item])">
    <Effects>
      <Effect probability="1"><Property name="[item](place)" value="floor"/></Effect>
      <Effect probability="0.4"><Property name="[item](torn)" value="True"/></Effect>
    </Effects>
  </Act>
  <Act name="push([target])" seconds="1">
    <Effects>
      <Effect probability="0.5"><Property name="[target](pose)" value="fallen"/></Effect>
      <Effect probability="0.6"><Property name="[target](indignant)" value="True"/></Effect>
    </Effects>
  </Act>
  <Act name="say([target],[what])" seconds="2.5">
    <Perform><character refId="[AGENT]"><speak><text>[TEXT]</text></speak></character></Perform>
  </Act>
  <Advice act="suggest([target],fightback)" goal="FightBack"/>
</Episode>
