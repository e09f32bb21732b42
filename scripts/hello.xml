<!-- The scene of the README's moving picture, which scripts/gallery records. -->
<pml>
  <definitions id="stage">
    <background id="room" src="builtin:office"/>
    <character id="Omar" position="-0.72 0 -0.1" rotation="0 16 0"/>
    <character id="Ada" position="0 0 0.1"/>
    <character id="Mei" position="0.72 0 0" rotation="0 -16 0"/>
    <camera id="view" position="0 1.5 3.3" lookAt="0 1.3 0" fov="21"/>
  </definitions>
  <actions id="hello" start="true">
    <character refId="Ada">
      <speak id="ada" begin="500" gestures="auto"><text>[happy] Well, [wave] hello! Give us words, and we act them.</text></speak>
    </character>
    <character refId="Mei">
      <speak id="mei" alignTo="ada" alignType="metBy"><text>[surprised] Even with [shrug] no GPU? <break dur="300"/></text></speak>
    </character>
    <character refId="Omar">
      <speak id="omar" alignTo="mei" alignType="metBy"><text>[happy] Even [thumbsUp] then. <break dur="1200"/></text></speak>
    </character>
  </actions>
</pml>
