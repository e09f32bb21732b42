<definitions>
  <target id="door" position="1.6 1.3 1.2"/>
  <object id="desk" src="builtin:desk" scale="1.5"/>
  <camera id="near" shot="bust" lookAt="Ada"/>
  <slider id="level" min="0" max="2.5" value="0.5"/>
</definitions>
<actions id="d" start="true" onError="drop">
  <character refId="Ada">
    <speak id="s" gestures="auto" rate="120%"><text>Zoë is <mark id="m"/>there.<break dur="0.2s"/></text></speak>
    <speak id="t" begin="2500"><text>Yes.</text></speak>
    <animate id="a" repeat="2"><gesture refId="point" target="2 1 1"/><sync point="stroke" to="s:m" offset="-100"/></animate>
    <animate id="f" alignTo="s" alignType="equals"><face refId="Joy" intensity="0.6"/></animate>
    <animate id="n" speed="1.5" percent="80" pliant="true"><gesture refId="nod"/><align to="a" type="after"/></animate>
    <complexion id="c" refId="pale" alignTo="f" alignType="during"/>
    <pause id="p" dur="700" alignTo="c" alignType="overlappedBy"/>
    <walk id="w" target="door" alignTo="t" alignType="metBy"/>
  </character>
  <object refId="desk"><transform position="0 0 -1" dur="500"/><setValue refId="level" value="2"/></object>
</actions>
