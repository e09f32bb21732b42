<?xml version="1.0" encoding="UTF-8"?>
<!-- What pml-player plays when it is given no command. To try a change: pml-player play examples/demo.xml
     Without ffmpeg the bare command shows a still in place of each clip, so pauses, not the clips, set the pace,
     and no startVideo has an end tag.
     Each character is defined off camera just before its scene, so that the demo starts after loading only one. -->
<pml>
  <definitions id="stage">
    <character id="Ada" position="-0.5 0 -0.8" rotation="0 22 0"/>
    <object id="Slide" src="builtin:panel" position="0 -2 0"/>
    <image id="title" title="The perfect penalty" subtitle="Lesson 1" refId="Slide"/>
    <video id="kick" src="quiz/kick.mp4" refId="Slide"/>
    <video id="goal" src="quiz/goal.mp4" refId="Slide"/>

    <background id="office" src="builtin:office" visible="false"/>
    <background id="library" src="builtin:library" visible="false"/>
    <background id="laboratory" colour="#8d939c" visible="false"/>
    <lighting id="day" look="daylight" visible="false"/>
    <lighting id="evening" look="evening" intensity="1.3" visible="false"/>
    <lighting id="soft" look="soft" visible="false"/>

    <label id="forLessons" title="Use it for" value="Videos from slides" visible="false"/>
    <label id="forGuides" title="Use it for" value="Guides and kiosks" visible="false"/>
    <label id="forStudies" title="Use it for" value="Experiments" visible="false"/>
    <label id="forStories" title="Use it for" value="Stories and role play" visible="false"/>
    <label id="hint" title="F1: timeline    F2: feelings" value="Drop your own avatar here" visible="false"/>
    <menu id="topic" title="What would you like to see?" visible="false">
      <item value="fossils">The fossils</item>
      <item value="maps">The old maps</item>
      <item value="cafe">The café</item>
    </menu>
    <textInput id="demo::line" title="Give Ada a line" visible="false"/>

    <camera id="onHost" position="0 1.5 3.3" lookAt="0 1.3 0.4" fov="22"/>
    <camera id="onLesson" position="0 1.45 4" lookAt="0 1.36 0" fov="23" aspect="1.778"/>
    <camera id="onGuides" position="0.2 1.5 3.4" lookAt="0.2 1.4 0" fov="22" aspect="1.778"/>
    <camera id="onChildren" position="0 1.15 2.7" lookAt="0 1.07 0" fov="22" aspect="1.778"/>
    <camera id="onAll" position="0 1.5 6" lookAt="0 0.95 0" fov="28.5" aspect="1.778"/>
    <!-- The camera defined last is the first to be active. -->
    <camera id="onStudio" position="0 1.5 5" lookAt="-0.2 1.05 0" fov="27"/>
  </definitions>

  <!-- No time is given for a gesture. A cue in brackets lands on its word, and gestures="auto" adds the rest. -->
  <actions id="welcome" start="true">
    <object refId="Slide"><hide/></object>
    <object refId="camera"><setCamera refId="onHost" begin="200" dur="2400"/></object>
    <character refId="Ada">
      <walk id="enter" target="0 0 0.4"/>
      <turn id="face" target="0 0 3.3" alignTo="enter" alignType="metBy"/>
      <speak id="hello" gestures="auto" begin="1400">
        <text>[happy] [wave] Hello, I am Ada! Send me words, from a [offer] script, or from a [tapTemple] language model.
          [smile] I will [self] do the acting.</text>
      </speak>
    </character>
  </actions>

  <definitions id="teacher"><character id="Mei" position="4.5 0 0"/></definitions>
  <actions id="lesson" start="true">
    <object refId="camera">
      <setCamera refId="onLesson"/><show refId="office"/><show refId="day"/><show refId="forLessons"/>
    </object>
    <object refId="Slide">
      <transform position="0.5 1.42 -0.2"/><show/><show refId="title"/>
      <pause id="suspense" dur="3600"><sync point="start" to="intro:watch"/></pause>
      <startVideo refId="kick" alignTo="suspense" alignType="startsWith"/>
      <startVideo id="shot" refId="goal" alignTo="suspense" alignType="metBy"/>
      <pause id="flight" dur="1500" alignTo="shot" alignType="startsWith"/>
    </object>
    <character refId="Ada"><hide/></character>
    <character refId="Mei">
      <transform position="-0.95 0 0.1" rotation="0 14 0"/>
      <speak id="intro" begin="400" gestures="auto">
        <text>I turn your slides into a lesson. <mark id="watch"/>Now watch.
          The best place to aim is [point Slide 0.28 0.32] this corner.</text>
      </speak>
      <animate alignTo="flight" alignType="equals"><gesture refId="gaze" target="Slide"/></animate>
      <speak alignTo="flight" alignType="metBy"><text>[happy] [fistPump] Just like that! <break dur="600"/></text></speak>
    </character>
  </actions>

  <definitions id="guides">
    <character id="Omar" position="4.5 0 0"/>
    <character id="Rosa" position="-4.5 0 0"/>
  </definitions>
  <actions id="museum" start="true">
    <object refId="camera">
      <setCamera refId="onGuides"/><show refId="library"/><show refId="evening"/>
      <hide refId="forLessons"/><show refId="forGuides"/>
      <show refId="topic" alignTo="offer" alignType="startsWith"/>
      <setValue refId="topic" value="cafe" alignTo="offer" alignType="metBy"/>
    </object>
    <object refId="Slide"><hide/></object>
    <character refId="Mei"><hide/></character>
    <character refId="Omar">
      <transform position="-0.36 0 -0.1" rotation="0 10 0"/>
      <speak id="ask" begin="400" gestures="auto">
        <text>[smile] In a museum, we answer [you] your visitors' questions.</text>
      </speak>
    </character>
    <character refId="Rosa">
      <transform position="0.32 0 0" rotation="0 -6 0"/>
      <speak id="offer" gestures="auto" alignTo="ask" alignType="metBy">
        <text>They can type, or just tap. <break dur="500"/></text>
      </speak>
      <animate alignTo="offer" alignType="startsWith"><gesture refId="present" hand="left"/></animate>
      <speak alignTo="offer" alignType="metBy">
        <text><break dur="400"/>[happy] Ah. It is [shrug] always the café. <break dur="600"/></text>
      </speak>
    </character>
  </actions>

  <definitions id="model">
    <character id="Ben" position="4.5 0 0"/>
    <camera id="onBen" position="0 1.68 1.7" lookAt="0 1.65 0" fov="17"/>
  </definitions>
  <actions id="study" start="true">
    <object refId="camera">
      <setCamera refId="onBen"/><show refId="laboratory"/><show refId="soft"/>
      <hide refId="topic"/><hide refId="forGuides"/><show refId="forStudies"/>
    </object>
    <character refId="Omar"><hide/></character>
    <character refId="Rosa"><hide/></character>
    <character refId="Ben">
      <transform position="0 0 0" rotation="0 0 0"/>
      <speak id="faces" begin="400">
        <text>
          <p>In a study, I keep time to the millisecond.</p>
          <p><mark id="joy"/>Joy.</p> <break dur="1100"/>
          <p><mark id="anger"/>Anger.</p> <break dur="1100"/>
          <p><mark id="surprise"/>Surprise!</p> <break dur="1100"/>
        </text>
      </speak>
      <animate alignTo="faces" alignType="equals"><gesture refId="gaze" target="camera"/></animate>
      <animate dur="1500" onset="200" offset="200"><face refId="Joy"/><sync to="faces:joy"/></animate>
      <animate dur="1500" onset="200" offset="200"><face refId="Anger"/><sync to="faces:anger"/></animate>
      <animate dur="1700" onset="200" offset="200"><face refId="surprise"/><sync to="faces:surprise"/></animate>
    </character>
  </actions>

  <definitions id="children">
    <character id="Sam" position="-4.5 0 0"/>
    <character id="Lily" position="4.5 0 0"/>
  </definitions>
  <!-- No face is asked for in this scene. These rules say how much each thing matters, and an appraisal says what a
       line means to its speaker. The blush, the anger and the postures follow from that. -->
  <AffectDefinition id="natures">
    <CharacterAffect name="Sam">
      <Appraisal><Basic><BadActSelf praiseworthiness="-0.8"/></Basic></Appraisal>
    </CharacterAffect>
    <CharacterAffect name="Lily">
      <Appraisal><Basic><BadEvent desirability="-1"/><BadActOther praiseworthiness="-1"/></Basic></Appraisal>
    </CharacterAffect>
  </AffectDefinition>
  <actions id="story" start="true">
    <object refId="camera">
      <setCamera refId="onChildren"/><hide refId="laboratory"/><hide refId="library"/>
      <hide refId="soft"/><hide refId="evening"/><hide refId="forStudies"/><show refId="forStories"/>
    </object>
    <character refId="Ben"><hide/></character>
    <character refId="Sam">
      <transform position="-0.35 0 0" rotation="0 25 0"/>
      <speak id="lead" begin="400" gestures="auto"><text>In a story, we have feelings of our own.</text></speak>
      <animate alignTo="lead" alignType="equals"><gesture refId="gaze" target="camera"/></animate>
      <speak id="confession" alignTo="lead" alignType="metBy">
        <text><break dur="600"/>Lily, I ate your cake.</text>
        <appraisal tag="BadActSelf" elicitor="the cake"/>
      </speak>
      <animate dur="1500" alignTo="confession" alignType="startsWith"><gesture refId="gaze" target="Lily"/></animate>
    </character>
    <character refId="Lily">
      <transform position="0.35 0 0" rotation="0 -25 0"/>
      <speak id="protest" alignTo="confession" alignType="metBy">
        <text><break dur="500"/>You did what? That was my [shakeFist] birthday cake! <break dur="900"/></text>
        <appraisal tag="BadEvent" elicitor="the cake"/>
        <appraisal tag="BadActOther" elicitor="the cake"/>
      </speak>
    </character>
  </actions>

  <actions id="invitation" start="true">
    <object refId="camera">
      <setCamera refId="onAll"/><hide refId="office"/><hide refId="day"/><hide refId="forStories"/>
      <show refId="demo::line" alignTo="bye" alignType="metBy"/>
      <show refId="hint" alignTo="bye" alignType="metBy"/>
    </object>
    <character refId="Omar">
      <transform position="-2.1 0 0.2" rotation="0 16 0"/><show/>
      <animate><gesture refId="bow"/><sync point="stroke" to="bye:cast" offset="300"/></animate>
    </character>
    <character refId="Rosa">
      <transform position="-1.45 0 0" rotation="0 10 0"/><show/>
      <animate><gesture refId="wave"/><sync point="stroke" to="bye:cast" offset="150"/></animate>
    </character>
    <character refId="Sam"><transform position="-0.78 0 0" rotation="0 6 0"/></character>
    <character refId="Lily">
      <transform position="0.78 0 0" rotation="0 -6 0"/>
      <animate dur="5000"><posture refId="armsFolded"/></animate>
    </character>
    <character refId="Mei">
      <transform position="1.45 0 0" rotation="0 -10 0"/><show/>
      <animate><gesture refId="wave" hand="left"/><sync point="stroke" to="bye:cast"/></animate>
    </character>
    <character refId="Ben">
      <transform position="2.1 0 0.2" rotation="0 -16 0"/><show/>
      <animate><gesture refId="thumbsUp" hand="left"/><sync point="stroke" to="bye:cast" offset="400"/></animate>
    </character>
    <character refId="Ada">
      <show/>
      <speak id="bye" begin="600" gestures="auto">
        <text>[happy] That is <mark id="cast"/>all seven of us, and your own avatar can join in.
          [smile] Now it is [you] your turn.</text>
      </speak>
      <animate hold="true"><gesture refId="gaze" target="camera"/></animate>
      <pause dur="1200" alignTo="bye" alignType="metBy"/>
    </character>
  </actions>
</pml>
