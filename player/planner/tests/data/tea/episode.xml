<Episode actions="actions.xml" goals="goals.xml" language="language.xml">
  <Cast>
    <Character name="Ada" role="ada.xml"/>
    <Character name="Ben" role="ben.xml"/>
  </Cast>
  <Opening><Event subject="Ben" action="arrive"/></Opening>
  <Act name="boil" seconds="8">
    <Effects><Effect probability="0.8"><Property name="kettle(hot)" value="True"/></Effect></Effects>
  </Act>
</Episode>
