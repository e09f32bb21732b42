<?xml version="1.0" encoding="UTF-8"?>
<!-- What pml-player plays when it is given no command. To try a change: pml-player play examples/demo.xml
     Without ffmpeg the bare command shows a still in place of each clip, so pauses, not the clips, set the pace. -->
<pml>
  <definitions id="stage">
    <object id="Screen" src="builtin:screen" position="-0.3 1.5 -1" rotation="0 4 0"/>
    <object id="Desk" src="builtin:desk" position="1.31 0 0.61" rotation="0 -25 0"/>
    <object id="BensChair" src="builtin:chair" position="1.38 0 -0.62" rotation="0 -25 0"/>
    <object id="MeisChair" src="builtin:chair" position="2.2 0 -0.23" rotation="0 -25 0"/>
    <video id="kick" src="quiz/kick.mp4" refId="Screen"/>
    <video id="goal" src="quiz/goal.mp4" refId="Screen"/>

    <character id="Ada" position="-2.05 0 -1.1" rotation="0 25 0"/>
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
    <label id="names" title="Tonight's experts" value="Ben and Mei" visible="false"/>
    <label id="hint" title="F1: timeline    F2: feelings" value="Drop a file here to play it" visible="false"/>
    <textInput id="demo::line" title="Give Ada a line" visible="false"/>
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

  <!-- A sync puts a gesture's stroke on a mark in the text. The player works out every time. -->
  <actions id="welcome" start="true">
    <object refId="camera">
      <show refId="kick"/>
      <setCamera refId="onHost" begin="600" dur="3000"/>
    </object>
    <character refId="Ben">
      <sit target="BensChair"/>
      <animate begin="2500" dur="2000" hold="true"><posture refId="handsClasped"/></animate>
    </character>
    <character refId="Mei"><sit target="MeisChair" begin="400"/></character>
    <character refId="Ada">
      <walk id="enter" target="-1.45 0 0.2"/>
      <turn id="face" target="-0.4 0 3.3" alignTo="enter" alignType="metBy"/>
      <speak id="hello" alignTo="face" alignType="startsWith">
        <text>Good <mark id="evening"/>evening, and <mark id="welcome"/>welcome to Stop the Ball!</text>
      </speak>
      <animate alignTo="hello" alignType="equals"><face refId="Joy" intensity="0.6"/></animate>
      <animate><gesture refId="welcome"/><sync point="stroke" to="hello:welcome"/></animate>
    </character>
  </actions>

  <actions id="experts" start="true">
    <object refId="camera">
      <setCamera id="cut" refId="onDesk"><sync point="start" to="names:experts"/></setCamera>
      <show refId="names" alignTo="cut" alignType="startsWith"/>
      <hide refId="names" alignTo="wave" alignType="metBy"/>
    </object>
    <character refId="Ada">
      <speak id="names" gestures="auto">
        <text>With me are our <mark id="experts"/>experts, <mark id="ben"/>Ben, and <mark id="mei"/>Mei.</text>
      </speak>
    </character>
    <character refId="Ben">
      <animate><gesture refId="nod"/><sync point="start" to="names:ben"/></animate>
      <animate dur="2600" alignTo="cut" alignType="startsWith"><gesture refId="gaze" target="camera"/></animate>
      <animate dur="2600" alignTo="cut" alignType="startsWith"><face refId="Joy" intensity="0.5"/></animate>
    </character>
    <character refId="Mei">
      <animate id="wave" dur="1900"><gesture refId="wave" hand="left"/><sync point="stroke" to="names:mei"/></animate>
      <animate alignTo="wave" alignType="equals"><gesture refId="gaze" target="camera"/></animate>
    </character>
  </actions>

  <actions id="penalty" start="true">
    <object refId="camera">
      <setCamera refId="onHost"/>
      <setCamera refId="onScreen" dur="1200"><sync point="start" to="intro:watch"/></setCamera>
      <startVideo id="clip" refId="kick" alignTo="intro" alignType="metBy"/>
      <pause id="suspense" dur="3700" alignTo="clip" alignType="startsWith"/>
      <setCamera refId="onQuestion" alignTo="question" alignType="startsWith"/>
      <show refId="guess" alignTo="question" alignType="startsWith"/>
    </object>
    <character refId="Ada">
      <speak id="intro" gestures="auto">
        <text>The cup final. The last minute. <mark id="watch"/>Watch closely.</text>
      </speak>
      <animate><gesture refId="present" hand="left"/><sync point="stroke" to="intro:watch"/></animate>
      <speak id="question" gestures="auto" alignTo="suspense" alignType="metBy">
        <text>Stop! What happens next? <break dur="300"/>Ben, what do you say?</text>
      </speak>
    </character>
  </actions>

  <!-- No face is asked for from here on. An appraisal says what a line means to its speaker. -->
  <actions id="bens-guess" start="true">
    <object refId="camera"><hide refId="guess"/><setCamera refId="onBen"/></object>
    <character refId="Ben">
      <speak id="sure" begin="300">
        <text>That is a <mark id="goal"/>goal. Trust <mark id="me"/>me, I am never wrong.</text>
        <appraisal tag="GoodActSelf" elicitor="his guess"/>
      </speak>
      <animate><gesture refId="nodAccent"/><sync point="stroke" to="sure:goal"/></animate>
      <animate><gesture refId="self"/><sync point="stroke" to="sure:me"/></animate>
      <animate alignTo="sure" alignType="equals"><gesture refId="gaze" target="camera"/></animate>
    </character>
  </actions>

  <actions id="meis-guess" start="true">
    <object refId="camera"><setCamera refId="onMei"/></object>
    <character refId="Mei">
      <speak id="guess" begin="300"><text>I say the keeper saves it.</text></speak>
      <speak id="doubt" alignTo="guess" alignType="metBy">
        <text><break dur="700"/>Oh dear. Was that a silly answer?</text>
        <appraisal tag="BadActSelf" elicitor="her guess"/>
      </speak>
      <animate alignTo="guess" alignType="equals"><gesture refId="gaze" target="camera"/></animate>
      <pause dur="900" alignTo="doubt" alignType="metBy"/>
    </character>
  </actions>

  <actions id="vote" start="true">
    <object refId="camera">
      <setCamera refId="onQuestion"/>
      <show refId="guess"/>
      <setValue refId="guess" value="goal"><sync point="start" to="result:ben"/></setValue>
      <setCamera refId="onMei" alignTo="protest" alignType="startsWith"/>
      <hide refId="guess" alignTo="protest" alignType="startsWith"/>
      <setCamera refId="onDesk"><sync point="start" to="protest:he"/></setCamera>
      <setCamera refId="onBen" alignTo="tease" alignType="startsWith"/>
    </object>
    <character refId="Ada">
      <speak id="result" gestures="auto">
        <text>Our viewers have voted, and <mark id="ben"/>they side with Ben. <break dur="500"/></text>
      </speak>
    </character>
    <character refId="Mei">
      <speak id="protest" alignTo="result" alignType="metBy">
        <text><break dur="500"/>With Ben? I don't believe it!
          <mark id="he"/>He has <mark id="never"/>never kicked a ball in his life!</text>
        <appraisal tag="BadEvent" elicitor="the vote"/>
        <appraisal tag="BadActOther" elicitor="the vote"/>
      </speak>
      <animate><gesture refId="shakeFist" hand="left"/><sync point="stroke" to="protest:never"/></animate>
    </character>
    <character refId="Ben">
      <speak id="tease" alignTo="protest" alignType="metBy">
        <text><break dur="600"/>Oh, I am enjoying this. <break dur="500"/></text>
        <appraisal tag="GoodEvent" elicitor="the vote"/>
      </speak>
      <animate alignTo="tease" alignType="equals"><gesture refId="gaze" target="camera"/></animate>
    </character>
  </actions>

  <actions id="outcome" start="true">
    <object refId="camera">
      <setCamera refId="onScreen"/>
      <startVideo id="clip" refId="goal" alignTo="roll" alignType="metBy"/>
      <pause id="flight" dur="3300" alignTo="clip" alignType="startsWith"/>
      <setCamera refId="onWinner" alignTo="flight" alignType="metBy"/>
    </object>
    <character refId="Ada"><speak id="roll"><text>Let's find out.</text></speak></character>
    <character refId="Ben">
      <release type="posture"/>
      <stand alignTo="flight" alignType="endsWith"/>
      <speak id="triumph" alignTo="flight" alignType="metBy">
        <text><break dur="400"/><mark id="yes"/>Yes! <break dur="400"/>What did I tell you?</text>
        <appraisal tag="GoodEvent" elicitor="the goal"/>
      </speak>
      <animate><gesture refId="cheer"/><sync point="stroke" to="triumph:yes" offset="200"/></animate>
    </character>
    <character refId="Mei">
      <animate id="sulk" alignTo="flight" alignType="metBy" hold="true"><posture refId="armsFolded"/></animate>
      <speak id="luck" alignTo="triumph" alignType="after"><text>Beginner's luck.</text></speak>
      <animate alignTo="luck" alignType="startsWith"><gesture refId="rollEyes"/></animate>
    </character>
  </actions>

  <actions id="invitation" start="true">
    <object refId="camera">
      <setCamera refId="onHost"/>
      <setCamera refId="onAll" dur="2500"><sync point="start" to="bye:now"/></setCamera>
      <show refId="demo::line" alignTo="bye" alignType="metBy"/>
      <show refId="hint" alignTo="bye" alignType="metBy"/>
    </object>
    <character refId="Ada">
      <speak id="bye" begin="300" gestures="auto">
        <text>A script gave them their lines, but the feelings were their own.
          <mark id="now"/>Now it is your turn.</text>
        <appraisal tag="GoodEvent" elicitor="the show"/>
      </speak>
      <animate hold="true"><gesture refId="gaze" target="camera"/></animate>
      <pause dur="1200" alignTo="bye" alignType="metBy"/>
    </character>
  </actions>
</pml>
