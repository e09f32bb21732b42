<?xml version="1.0" encoding="UTF-8"?>
<!-- Every element and attribute of PML. -->
<pml>
  <definitions id="all::definitions">
    <repository id="media"><path src="media"/><path src="file:///opt/media"/></repository>
    <character id="Zoë" src="rep://media/zoe.glb" position="-0.8 0 0.25" rotation="0 30 0" scale="1.05">
      <voice id="v" refId="mei" pitch="high" range="default" rate="85%" volume="x-loud"/>
      <pronounce word="PML" as="pee em ell"/>
      <bone id="leftHand" refId="Wrist.L"/>
      <bone id="jaw"/>
      <morph id="jawOpen" refId="Key 1" intensity="0.8"/>
      <dye refId="top" colour="#a02818"/>
      <viseme><phoneme id="aa" refId="open" intensity="0.8"/></viseme>
      <complexion id="tan" refId="face" src="rep://media/tan.png"/>
      <clips src="rep://media/clips"/>
      <multiPoses id="fold" src="rep://media/clips.glb#Fold" dur="6166"/>
      <singlePose id="open" src="#jawOpen" dur="2s"/>
      <createSinglePose id="agape" dur="900">
        <singlePose refId="open" intensity="0.7"/>
        <singlePose refId="Neutral" intensity="-1.2"/>
      </createSinglePose>
      <implicitPose id="lookAway" type="gaze" target="door"/>
      <idlePoses id="waiting" random="true"><multiPoses refId="fold" dur="7333"/></idlePoses>
      <liveliness blink="1.5" breathe="on" idle="off" gaze="0.5" affect="0" roam="false" variation="2" expressiveness="1.5" tempo="0.8"
                  repertoire="r.toml" scripts="s.txt" displayRules="d.toml" gesticon="g.toml">
        <sensor id="score" target="1"/>
      </liveliness>
    </character>
    <object id="Fan" src="fan.glb" scale="1 2 1">
      <clips src="fan"/>
      <multiPoses id="spin" src="#Spin"/>
      <idlePoses id="running"><multiPoses refId="spin"/></idlePoses>
    </object>
    <target id="door" position="3 1.5 0"/>
    <camera id="wide" position="0 1.6 4" lookAt="0 1.2 0" fov="35"/>
    <camera id="close" shot="closeUp" lookAt="Zoë"/>
    <image id="logo" src="logo.png" refId="Fan"/>
    <video id="goal" src="goal.mp4" refId="Fan"/>
    <audio id="gong" src="gong.wav"/>
    <menu id="guess" title="Who &amp; why?"><item value="a">The "keeper"</item></menu>
    <slider id="level" title="Level" min="-1" max="9" value="2.5" step="0.5" place="bottomLeft" visible="false"/>
    <textInput id="name" title="Name" value="?"/>
    <label id="score" title="Score" value="0"/>
    <image id="opening" title="Light" subtitle="Part 1" refId="Screen"/>
    <target id="bar" refId="opening" at="0.7 0.4"/>
    <camera id="fixed" position="0 1 4" fov="30" aspect="1.5"/>
    <background id="hall" src="hall.jpg" visible="false"/>
    <background id="brand" colour="#f2c14e"/>
    <lighting id="dusk" look="evening" intensity="0.8" visible="true">
      <lamp type="key" yaw="30" pitch="20" colour="#ffeedd" intensity="1.2"/>
    </lighting>
    <lighting id="outside" environment="sky.hdr" yaw="90"/>
    <theme id="house" colour="#112233" background="#ffffffe0" size="1.2" place="left" accent="#b0125b" font="a.ttf" keyboard="abc def">
      <subtitles colour="#ffffff" background="#000000ff" size="1.5" place="top"/>
    </theme>
    <undefine refId="logo"/>
  </definitions>
  <actions id="all::actions" start="true" mode="append" onError="drop" keep="true">
    <character refId="Zoë">
      <speak id="s1" gestures="auto" cues="off" pitch="-10%" range="x-low" rate="fast" volume="silent" alignTo="null" alignType="null">
        <text>One <mark id="m1"/>is &lt; two.<break dur="200ms"/> <![CDATA[R&D]]><break/>
          <p><s><emphasis level="strong">Call <say-as interpret-as="date" format="dmy">1.2.2003</say-as></emphasis></s></p>
          <prosody rate="slow" pitch="+10%"><sub alias="sequel">SQL</sub> <phoneme alphabet="ipa" ph="eida">Ada</phoneme></prosody>
          <voice name="ben" lang="en">Hi</voice> <lang lang="de">Hallo</lang></text>
        <audio src="tts:" dur="300"><phoneme refId="w" dur="100"/><phoneme refId="sil" dur="200"/><word begin="0" dur="100">One</word></audio>
        <appraisal tag="GoodEvent" intensity="0.5" elicitor="goal"/>
        <appraisal act="Praise" addressee="Ben" listener="Ada,Mei" intensity="1"/>
      </speak>
      <speak id="s2" open="true" alignTo="s1" alignType="metBy"><audio format="pcm16" rate="24000"/></speak>
      <animate id="a1" dur="900" speed="1.5" track="8" percent="50" reverse="true" repeat="2" hold="true" shift="true" evenly="true" onset="100" offset="200" pliant="true" begin="10">
        <gesture refId="wave" intensity="0.5" hand="left"/>
        <multiPoses refId="fold" hand="both"/>
        <align to="s1" type="during"/>
        <sync point="stroke" to="s1:m1" offset="-100"/>
        <sync point="end" offset="0" type="notBefore"/>
      </animate>
      <animate><gesture function="indicate" target="door"/><implicitPose type="point" target="door"/></animate>
      <animate><face refId="Joy"/><singlePose refId="agape" intensity="0.32"/></animate>
      <animate><posture refId="Bored"/></animate>
      <complexion refId="tan" intensity="0.4" dur="10000"/>
      <release type="gaze"/>
      <affect emotion="Joy" intensity="0.6" mood="Relaxed"/>
      <liveliness blink="0" tempo="2"/>
      <startIdleList refId="waiting"/>
      <stopIdleList refId="waiting"/>
      <pause dur="1.5s"/>
      <walk target="door"/><turn target="camera"/><pickUp target="Fan"/><drop/><sit target="Fan"/><lie/><stand/><return/>
      <animate><gesture refId="gaze" target="door" influence="waist" yaw="-10" pitch="5"/></animate>
      <animate><createSinglePose id="wry"><singlePose refId="mouthSmileLeft" intensity="0.5"/></createSinglePose></animate>
      <push target="Fan"/><sweep target="Fan"/><stagger/><fall/>
    </character>
    <object refId="Fan">
      <show/><hide refId="guess"/>
      <transform position="1 0 0" rotation="0 90 0" scale="2" dur="500"/>
      <startVideo refId="goal"/><stopVideo refId="goal"/><startAudio refId="gong"/><stopAudio refId="gong"/>
      <setCamera refId="close" dur="800"/>
      <setValue refId="score" value=""/>
    </object>
    <schedule><par><action refId="s1" begin="0" dur="300"/></par></schedule>
  </actions>
  <message id="all::message">
    <command type="hello" token="t" subscribe="affect actions phases words minds spoken" onDisconnect="stop"/>
    <command type="start" refId="all::actions"/>
    <command type="stop" refId="all::actions"/>
    <command type="stop" character="Zoë"/>
    <command type="reset"/>
    <command type="ping"/>
    <command type="watch" picture="jpeg-alpha" width="640" height="360" fps="29.97" count="2" overlay="data" sound="pcm16" rate="24000" channels="1"/>
    <command type="more" count="3"/>
    <command type="enter" refId="guess" value="a"/>
    <command type="click" x="0.5" y="0.25"/>
    <pong time="12"/>
    <state type="failed" refId="d" time="5000000000">line one&#10;line two</state>
    <state type="stopped" refId="d" time="7" spoken="One is" spokenMs="410"/>
    <progress refId="d" point="s1:word1" time="3" word="One"/>
    <warning refId="d">careful</warning>
    <fact refId="guess" value="a"/>
    <chunk refId="d" action="s2" last="true">AAAA<word begin="0" dur="90">Hi</word><viseme refId="aa" begin="0" dur="40"/></chunk>
  </message>
</pml>
