<?xml version="1.0" encoding="UTF-8"?>
<!-- What pml-player plays when it is given no command. To try a change: pml-player play examples/demo.xml -->
<pml>
  <definitions id="scene">
    <character id="Ben" src="builtin:ben" position="-1.05 0 0.1" rotation="0 20 0"/>
    <character id="Ada" src="builtin:ada" position="0 0 0"/>
    <character id="Mei" src="builtin:mei" position="1 0 0.1" rotation="0 -20 0"/>
    <camera id="onAll" position="0 1.5 4.2" lookAt="0 1.2 0" fov="23"/>
    <camera id="onBen" position="-0.5 1.6 3" lookAt="-0.6 1.34 0.1" fov="24"/>
    <camera id="onMei" shot="bust" lookAt="Mei"/>
    <!-- The camera defined last is the first to be active. -->
    <camera id="onAda" shot="bust" lookAt="Ada"/>
  </definitions>

  <!-- A sync puts a gesture's stroke on a mark in the text. -->
  <actions id="welcome" start="true">
    <character refId="Ada">
      <animate id="smile" dur="3200"><face refId="Joy" intensity="0.6"/></animate>
      <speak id="hello" begin="700"><text><mark id="hello"/>Hello! My name is Ada.</text></speak>
      <animate id="wave"><gesture refId="wave" hand="right"/><sync point="stroke" to="hello:hello" offset="200"/></animate>
    </character>
  </actions>

  <actions id="introductions" start="true">
    <object refId="onAll"><setCamera refId="onAll" dur="1400"/></object>
    <character refId="Ada">
      <speak id="names" begin="500">
        <text>This is <mark id="ben"/>Ben, <break dur="900"/>and this is <mark id="mei"/>Mei.</text>
      </speak>
      <animate id="toBen">
        <gesture refId="reach" hand="right" target="Ben"/>
        <sync point="stroke" to="names:ben"/>
      </animate>
      <animate id="toMei">
        <gesture refId="reach" hand="left" target="Mei"/>
        <sync point="stroke" to="names:mei"/>
      </animate>
      <animate dur="1400" alignTo="toBen" alignType="startsWith"><gesture refId="gazeAtBen"/></animate>
      <animate dur="1500" alignTo="toMei" alignType="startsWith"><gesture refId="gazeAtMei"/></animate>
    </character>
    <character refId="Ben">
      <animate id="benNods"><gesture refId="nod"/><sync point="start" to="names:ben" offset="300"/></animate>
      <animate alignTo="benNods" alignType="startsWith"><face refId="Joy" intensity="0.5"/></animate>
      <animate alignTo="benNods" alignType="startsWith"><gesture refId="gaze" target="camera"/></animate>
    </character>
    <character refId="Mei">
      <animate id="meiWaves"><gesture refId="wave" hand="left"/><sync point="start" to="names:mei"/></animate>
      <animate alignTo="meiWaves" alignType="equals"><gesture refId="gaze" target="camera"/></animate>
    </character>
  </actions>

  <!-- gestures="auto" puts beats, nods and brow raises on the stressed words. -->
  <actions id="explanation" start="true">
    <object refId="onBen"><setCamera refId="onBen" dur="1000"/></object>
    <character refId="Ben">
      <speak id="how" begin="500" gestures="auto">
        <text>Your program tells us what to say, and how it fits together. We work out the timing, to the millisecond.</text>
      </speak>
    </character>
  </actions>

  <!-- Relations order the actions, across characters too. The player works out every time. -->
  <actions id="compliment" start="true">
    <object refId="onAll">
      <setCamera refId="onAll" dur="800"/>
      <setCamera refId="onMei" dur="1100" alignTo="blush" alignType="startsWith"/>
    </object>
    <character refId="Ada">
      <speak id="praise" begin="500"><text>And Mei is the best actor of us all.</text></speak>
      <animate alignTo="praise" alignType="equals"><gesture refId="gazeAtMei"/></animate>
    </character>
    <character refId="Mei">
      <animate alignTo="blush" alignType="equals"><gesture refId="gaze" target="camera"/></animate>
      <complexion id="blush" refId="redCheeks" dur="4600" alignTo="praise" alignType="metBy"/>
      <animate alignTo="blush" alignType="equals"><face refId="Joy" intensity="0.7"/></animate>
      <speak id="protest">
        <text>Oh, <mark id="no"/>no. Now you are making me blush.</text>
        <sync point="start" to="blush:start" offset="700"/>
      </speak>
      <animate><gesture refId="shake"/><sync point="stroke" to="protest:no"/></animate>
    </character>
  </actions>

  <actions id="invitation" start="true">
    <object refId="onAll"><setCamera refId="onAll" dur="1200"/></object>
    <character refId="Ada">
      <speak id="turn" begin="800" gestures="auto">
        <text>Now it is your turn. Send us a document, and we will play it.</text>
      </speak>
      <animate id="last" dur="2600" alignTo="turn" alignType="metBy"><face refId="Joy" intensity="0.6"/></animate>
      <animate alignTo="turn" alignType="metBy"><gesture refId="wave" hand="right"/></animate>
    </character>
    <character refId="Ben">
      <animate alignTo="turn" alignType="finishes"><gesture refId="nod"/></animate>
      <animate alignTo="last" alignType="equals"><face refId="Joy" intensity="0.5"/></animate>
      <animate alignTo="last" alignType="equals"><gesture refId="gaze" target="camera"/></animate>
    </character>
    <character refId="Mei">
      <animate alignTo="last" alignType="equals"><face refId="Joy" intensity="0.6"/></animate>
      <animate alignTo="last" alignType="equals"><gesture refId="gaze" target="camera"/></animate>
      <animate alignTo="last" alignType="finishes"><gesture refId="wave" hand="left"/></animate>
    </character>
  </actions>
</pml>
