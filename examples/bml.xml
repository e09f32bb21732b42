<!-- Two BML 1.0 blocks: pml-player play examples/bml.xml -->
<definitions id="room">
  <target id="door" position="1.6 1.3 1.2"/>
</definitions>

<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0" id="directions" characterId="Ada">
  <speech id="s">
    <text><sync id="yes"/>Yes, I know the way. The door is over <sync id="there"/>there, to my left.</text>
  </speech>
  <head id="nod" lexeme="NOD" repetition="2" stroke="s:yes"/>
  <faceLexeme id="smile" lexeme="RAISE_MOUTH_CORNERS" start="s:start" end="s:end"/>
  <gaze id="look" target="door" ready="s:there - 0.3" relax="s:there + 0.5"/>
  <pointing id="point" target="door" mode="LEFT_HAND" stroke="s:there"/>
</bml>

<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0" id="waiting" characterId="Ada" composition="APPEND">
  <postureShift id="fold"><pose part="ARMS" lexeme="ARMS_CROSSED"/></postureShift>
  <speech id="s"><text>Anything <sync id="else"/>else?</text></speech>
  <faceLexeme id="brows" lexeme="RAISE_BROWS" amount="0.8" attackPeak="s:else"/>
  <constraint>
    <after ref="fold:end"><sync ref="s:start"/></after>
  </constraint>
</bml>
