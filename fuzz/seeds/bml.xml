<bml xmlns="http://www.bml-initiative.org/bml/bml-1.0" id="b" characterId="Ada" composition="APPEND">
  <required><speech id="s" start="0.5"><text>Zoë is <sync id="there"/>there.</text></speech></required>
  <head id="nod" lexeme="NOD" repetition="2" amount="0.7" stroke="s:there"/>
  <faceLexeme id="smile" lexeme="RAISE_MOUTH_CORNERS" start="s:start" end="s:end"/>
  <gaze id="look" target="camera" influence="HEAD" ready="s:there - 0.3" relax="s:there + 0.5"/>
  <gesture id="g" lexeme="BEAT" mode="LEFT_HAND" start="nod:end"/>
  <postureShift id="fold"><pose part="ARMS" lexeme="ARMS_CROSSED"/></postureShift>
  <wait id="w" duration="1.5"/>
  <constraint id="c"><after ref="fold:end"><sync ref="g:start"/></after></constraint>
</bml>
