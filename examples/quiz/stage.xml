<?xml version="1.0" encoding="UTF-8"?>
<!-- The quiz's set, cast and controls. Run `pml-player serve stage.xml`, and then `python3 engine.py`. -->
<pml>
  <definitions id="stage">
    <object id="Screen" src="builtin:screen" position="-0.3 1.5 -1" rotation="0 4 0"/>
    <object id="Desk" src="builtin:desk" position="1.31 0 0.61" rotation="0 -25 0"/>
    <object id="BensChair" src="builtin:chair" position="1.38 0 -0.62" rotation="0 -25 0"/>
    <object id="MeisChair" src="builtin:chair" position="2.2 0 -0.23" rotation="0 -25 0"/>
    <video id="kick" src="kick.mp4" refId="Screen"/>
    <video id="goal" src="goal.mp4" refId="Screen"/>

    <character id="Ada" position="-1.45 0 0.2" rotation="0 20 0"/>
    <character id="Ben" position="1.16 0 -0.15" rotation="0 -25 0"/>
    <character id="Mei" position="1.98 0 0.24" rotation="0 -25 0"/>

    <camera id="onHost" position="-0.8 1.5 3.3" lookAt="-0.85 1.38 0" fov="22"/>
    <camera id="onScreen" position="-0.1 1.5 2.4" lookAt="-0.3 1.46 -1" fov="21"/>
    <camera id="onQuestion" position="0.4 1.55 3.5" lookAt="-0.62 1.35 -0.4" fov="25"/>
    <camera id="onDesk" position="0.5 1.3 2.6" lookAt="1.78 1.02 -0.4" fov="19"/>
    <camera id="onBen" position="0.5 1.25 2" lookAt="1.38 1.14 -0.58" fov="15"/>
    <camera id="onMei" position="1.4 1.2 2.2" lookAt="2.2 1.12 -0.2" fov="13"/>
    <camera id="onWinner" position="0 1.5 2.9" lookAt="1.6 1.38 -0.25" fov="23"/>
    <!-- The camera defined last is the first to be active. -->
    <camera id="onAll" position="0.1 1.7 6.4" lookAt="0.2 1.1 0" fov="26"/>

    <menu id="guess" title="What happens next?" place="bottomRight" visible="false">
      <item value="goal">It is a goal</item>
      <item value="save">The keeper saves it</item>
      <item value="miss">It flies over the bar</item>
    </menu>
    <menu id="again" title="One more round?" place="bottomRight" visible="false">
      <item value="yes">Yes, please</item>
      <item value="no">No, thank you</item>
    </menu>
    <label id="score" title="Your score" value="0 of 0"/>
  </definitions>

  <!-- What each thing that happens means to each expert. Their faces, blushes and stances follow from this. -->
  <AffectDefinition id="natures">
    <CharacterAffect name="Ben">
      <PersonalitySpecification extraversion="0.3" agreeableness="0.1" neurotism="0.4"/>
      <Appraisal>
        <Basic><GoodEvent desirability="1"/><GoodActSelf praiseworthiness="0.3"/></Basic>
        <IndirectEmotion emotion="Anger" performer="Mei"><GoodEvent desirability="0.9"/></IndirectEmotion>
      </Appraisal>
    </CharacterAffect>
    <CharacterAffect name="Mei">
      <Appraisal>
        <Basic>
          <BadActSelf praiseworthiness="-0.8"/><BadEvent desirability="-1"/><BadActOther praiseworthiness="-1"/>
        </Basic>
      </Appraisal>
    </CharacterAffect>
  </AffectDefinition>
</pml>
