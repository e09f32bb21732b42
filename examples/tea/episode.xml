<!-- A second domain. Ada finds the order by herself: rinsing the cup empties the kettle, so it must come first. -->
<Episode actions="actions.xml" goals="goals.xml" language="language.xml">
  <Cast>
    <Character name="Ada" role="ada.xml"/>
    <Character name="Ben" role="ben.xml"/>
  </Cast>
  <Opening><Event subject="Ben" action="arrive"/></Opening>

  <Set>
    <object id="kitchen" src="kitchen.gltf"/>
    <object id="kettle" src="kettle.gltf" position="-0.2 0.903 -1.45"/>
    <object id="cup" src="../props/cup.gltf" position="-1.05 0.9 -1.42"/>
    <object id="table" src="../props/table.gltf" position="0.45 0 0.45" scale="0.6 1 0.9"/>
    <object id="chair" src="builtin:chair" position="1.3 0 0.1" rotation="0 -50 0"/>
    <target id="sink" position="-1.75 0.91 -1.45"/>
    <target id="hob" position="-0.2 0.91 -1.45"/>
    <character id="Ada" src="builtin:ada" position="-0.8 0 -0.5" rotation="0 40 0"/>
    <character id="Ben" src="builtin:ben" position="2.3 0 -1.3" rotation="0 -40 0"/>
    <camera id="worktop" position="3 1.7 -1.35" lookAt="-1 1.2 -1.1" fov="21"/>
    <camera id="room" position="-0.8 1.9 4.6" lookAt="-0.1 0.9 -0.5" fov="29"/>
  </Set>

  <Act name="arrive">
    <Perform>
      <character refId="Ben">
        <speak><text>[TEXT]</text></speak>
        <sit target="chair"/>
      </character>
      <character refId="Ada"><animate><gesture refId="wave"/></animate></character>
    </Perform>
  </Act>

  <Act name="rinse">
    <Perform>
      <character refId="[AGENT]">
        <speak><text>[TEXT]</text></speak>
        <pickUp target="cup"/><drop target="sink"/><pickUp target="cup"/><drop target="-0.65 0.91 -1.42"/>
      </character>
      <object refId="camera"><setCamera refId="worktop"/></object>
    </Perform>
  </Act>

  <Act name="fill">
    <Perform>
      <character refId="[AGENT]">
        <speak><text>[TEXT]</text></speak>
        <pickUp target="kettle"/><drop target="sink"/><pickUp target="kettle"/><drop target="hob"/>
      </character>
    </Perform>
  </Act>

  <!-- Ada expects the hob to light, and learns that it sometimes does not. -->
  <Act name="boil" seconds="8">
    <Effects><Effect probability="0.8"><Property name="kettle(hot)" value="True"/></Effect></Effects>
    <Perform>
      <character refId="[AGENT]">
        <animate id="switch"><gesture refId="reach" target="hob"/></animate>
        <turn id="round" target="Ben" alignTo="switch" alignType="metBy"/>
        <speak alignTo="round" alignType="startsWith"><text>[TEXT]</text></speak>
        <animate alignTo="round" alignType="metBy"><gesture refId="lookAtWatch"/></animate>
      </character>
      <object refId="camera"><setCamera refId="room"/></object>
    </Perform>
  </Act>

  <Act name="brew">
    <Perform>
      <character refId="[AGENT]">
        <speak><text>[TEXT]</text></speak>
        <pickUp id="lift" target="kettle"/>
        <animate id="pour" alignTo="lift" alignType="metBy"><gesture refId="reach" target="-0.6 1.12 -1.4" hand="right"/></animate>
        <drop target="hob" alignTo="pour" alignType="metBy"/>
      </character>
      <object refId="camera"><setCamera refId="worktop"/></object>
    </Perform>
  </Act>

  <Act name="serve([guest])">
    <Perform>
      <character refId="[AGENT]">
        <pickUp target="cup"/><drop id="down" target="table"/><turn target="[guest]"/>
        <speak alignTo="down" alignType="metBy"><text>[TEXT]</text></speak>
      </character>
      <object refId="camera"><setCamera refId="room"/></object>
    </Perform>
  </Act>
</Episode>
