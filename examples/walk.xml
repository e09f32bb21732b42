<?xml version="1.0" encoding="UTF-8"?>
<!-- Ada fetches a cup and sits down with it; Ben comes over and sits on the floor. -->
<pml>
  <definitions id="room">
    <character id="Ada" src="builtin:ada" position="-0.4 0 0.6"/>
    <character id="Ben" src="builtin:ben" position="0.7 0 -1.4"/>
    <object id="table" src="props/table.gltf" position="1.3 0 -0.2"/>
    <object id="cup" src="props/cup.gltf" position="1.05 0.74 -0.1"/>
    <object id="chair" src="props/chair.gltf" position="-1.4 0 -0.2" rotation="0 30 0"/>
  </definitions>

  <!-- A character's body actions follow one another in document order. -->
  <actions id="fetch" start="true">
    <character refId="Ada">
      <speak id="hello" gestures="auto"><text>Let me get my tea, and then we can talk.</text></speak>
      <pickUp target="cup" alignTo="hello" alignType="overlappedBy" begin="1200"/>
      <sit id="sit" target="chair"/>
      <speak gestures="auto" alignTo="sit" alignType="metBy"><text>That is better. Come over here, Ben.</text></speak>
    </character>
  </actions>

  <actions id="join" start="true">
    <character refId="Ben">
      <walk target="-0.2 0 0.5"/>
      <speak gestures="auto" begin="500"><text>There is only one chair, but I like the floor.</text></speak>
      <turn target="-1.4 0 1.5"/>
      <sit id="down"/>
      <animate alignTo="down" alignType="metBy"><gesture refId="thumbsUp"/></animate>
    </character>
  </actions>

  <actions id="leave" start="true">
    <character refId="Ada">
      <drop target="table"/>
      <turn id="back" target="camera"/>
      <animate alignTo="back" alignType="metBy"><gesture refId="wave"/></animate>
    </character>
    <character refId="Ben">
      <stand begin="1500"/>
    </character>
  </actions>
</pml>
