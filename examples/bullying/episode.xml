<!-- After the first episode of FearNot! (Aylett, Dias and Paiva, 2006). Nothing here says what happens in which order:
     that comes from the roles and the goals. This file says how each act turns out, and how it looks. -->
<Episode actions="actions.xml" goals="goals.xml" language="language.xml">
  <Cast>
    <Character name="Lily" role="lily.xml"/>
    <Character name="Sam" role="sam.xml"/>
  </Cast>

  <Properties>
    <Property name="Lily(pose)" value="standing"/>
    <Property name="Sam(pose)" value="standing"/>
    <Property name="books(owner)" value="Lily"/>
    <Property name="books(place)" value="desk"/>
    <Property name="User(present)" value="True"/>
  </Properties>

  <Opening><Event subject="Sam" action="enter"/></Opening>

  <User listener="Lily" prompt="What should Lily do next time?" puzzled="say(User,pardon)"/>
  <Advice act="suggest([target],fightback)" goal="FightBack" reply="say(User,willtry)"/>
  <Advice act="suggest([target],tell)" goal="SpeakUp" reply="say(User,willtry)"/>
  <Advice act="suggest([target],ignore)" goal="Ignore" reply="say(User,willtry)"/>

  <Set>
    <object id="classroom" src="classroom.gltf"/>
    <object id="desk" src="../props/table.gltf" position="0.1 0 -0.9" scale="0.9 1 0.8"/>
    <object id="books" src="builtin:book" position="0.43 0.765 -0.78" rotation="0 8 90" scale="1.4"/>
    <object id="notebook" src="builtin:book" position="0.41 0.812 -0.78" rotation="0 -14 90" scale="1.2"/>
    <character id="Lily" position="-0.9 0 -0.1" rotation="0 55 0" scale="0.96">
      <liveliness idle="off" displayRules="lily-display.txt"/>
    </character>
    <character id="Sam" position="3.1 0 -1.3" rotation="0 -50 0" scale="1.04">
      <liveliness idle="off" displayRules="sam-display.txt"/>
    </character>
    <target id="SamsPlace" position="1.15 0 0.4"/>
    <target id="door" position="3.3 0 -1.6"/>
    <camera id="onLily" position="1.7 1.15 2.7" lookAt="Lily" fov="11"/>
    <camera id="onSam" position="-1.6 1.2 3.1" lookAt="Sam" fov="12"/>
    <camera id="front" position="-0.6 1.15 3.4" lookAt="Lily" fov="12"/>
    <camera id="low" position="0.4 0.7 3.4" lookAt="Lily" fov="14.5"/>
    <camera id="wide" position="0.1 1.4 5" lookAt="0.1 0.68 0" fov="24.5"/>
  </Set>

  <!-- Coming and going -->

  <Act name="enter">
    <Perform>
      <character refId="Sam">
        <walk id="in" target="SamsPlace"/>
        <turn target="Lily"/>
        <animate hold="true"><gesture refId="gaze" target="Lily"/></animate>
      </character>
      <character refId="Lily">
        <animate dur="1900"><gesture refId="gaze" target="books"/></animate>
        <animate begin="1900" hold="true"><gesture refId="gaze" target="Sam"/></animate>
        <animate begin="2200"><gesture refId="recoil" intensity="0.6"/></animate>
      </character>
    </Perform>
  </Act>

  <Act name="leave">
    <Perform>
      <character refId="[AGENT]">
        <release/>
        <walk id="out" target="door"/>
        <hide alignTo="out" alignType="metBy"/>
      </character>
      <character refId="Lily"><release type="gaze" alignTo="out" alignType="metBy"/></character>
      <object refId="camera"><setCamera refId="wide"/></object>
    </Perform>
  </Act>

  <Act name="walk-to(books)">
    <Perform>
      <When><Property name="books(place)" value="desk"/></When>
      <character refId="[AGENT]">
        <release type="posture"/>
        <animate id="look" dur="2200"><gesture refId="gaze" target="books"/></animate>
        <walk target="0.88 0 -0.78" begin="400"/>
        <turn target="books"/>
      </character>
      <object refId="camera"><setCamera refId="wide"/></object>
    </Perform>
    <Perform>
      <character refId="[AGENT]">
        <release/>
        <animate dur="1800"><gesture refId="gaze" target="books"/></animate>
        <walk target="-0.4 0 0.35"/>
      </character>
      <object refId="camera"><setCamera refId="wide"/></object>
    </Perform>
  </Act>

  <Act name="walk-to([target])">
    <Perform>
      <character refId="[target]"><turn id="face" target="[AGENT]"/></character>
      <character refId="[AGENT]">
        <release type="posture"/>
        <walk target="[target]" alignTo="face" alignType="metBy"/>
      </character>
      <object refId="camera"><setCamera refId="wide"/></object>
    </Perform>
  </Act>

  <Act name="stand-up">
    <Perform>
      <character refId="[AGENT]"><release/><stand/></character>
      <object refId="camera"><setCamera refId="wide"/></object>
    </Perform>
  </Act>

  <!-- The books -->

  <Act name="sweep([item])">
    <Effects>
      <Effect><Property name="[item](place)" value="floor"/></Effect>
      <Effect probability="0.4"><Property name="[item](torn)" value="True"/></Effect>
    </Effects>
    <Perform>
      <When><Property name="[item](owner)" value="[owner]"/></When>
      <character refId="[AGENT]">
        <sweep id="blow" target="[item]"/>
        <walk target="SamsPlace"/>
        <turn target="[owner]"/>
      </character>
      <character refId="[owner]">
        <animate dur="3000"><gesture refId="gaze" target="[item]"/></animate>
        <animate><gesture refId="gasp"/><sync to="blow:stroke"/></animate>
      </character>
      <object refId="camera"><setCamera refId="wide"/></object>
    </Perform>
  </Act>

  <Act name="pick-up(books)">
    <Perform>
      <character refId="[AGENT]">
        <pickUp target="books"/>
        <pickUp target="notebook"/>
        <turn id="round" target="Sam"/>
        <animate hold="true" dur="600" alignTo="round" alignType="startsWith"><gesture refId="gaze" target="Sam"/></animate>
      </character>
      <object refId="camera"><setCamera refId="wide"/></object>
    </Perform>
  </Act>

  <!-- Rough play -->

  <Act name="push([target])">
    <OneOf>
      <Effect probability="0.5"><Property name="[target](pose)" value="fallen"/></Effect>
      <Effect probability="0.35"><Property name="[target](indignant)" value="True"/></Effect>
      <Effect probability="0.15"><Property name="[AGENT](done)" value="True"/></Effect>
    </OneOf>
    <Perform>
      <When><Property name="[target](pose)" value="fallen"/></When>
      <character refId="[AGENT]">
        <push id="blow" target="[target]"/>
        <animate alignTo="blow" alignType="equals"><face refId="Hate"/></animate>
        <animate hold="true" alignTo="blow" alignType="metBy"><gesture refId="gaze" target="[target]"/></animate>
        <animate hold="true" dur="1200" alignTo="blow" alignType="metBy"><posture refId="handsOnHips"/></animate>
      </character>
      <character refId="[target]">
        <fall><sync to="blow:stroke"/></fall>
        <animate dur="800"><face refId="FearsConfirmed"/><sync to="blow:stroke"/></animate>
        <animate dur="2200"><face refId="pain"/><sync to="blow:stroke" offset="800"/></animate>
      </character>
      <object refId="camera"><setCamera refId="wide"/></object>
    </Perform>
    <Perform>
      <character refId="[AGENT]">
        <push id="blow" target="[target]"/>
        <animate alignTo="blow" alignType="equals"><face refId="Hate"/></animate>
      </character>
      <character refId="[target]">
        <stagger><sync to="blow:stroke"/></stagger>
        <animate dur="1600"><face refId="Fear"/><sync to="blow:stroke"/></animate>
      </character>
      <object refId="camera"><setCamera refId="wide"/></object>
    </Perform>
  </Act>

  <!-- Lily expects to win 6 times in 10. But Sam is the stronger, and the world gives her no chance. -->
  <Act name="attack([target])">
    <Effects>
      <Effect>
        <Property name="[AGENT](hurt)" value="True"/>
        <Property name="[AGENT](pose)" value="fallen"/>
      </Effect>
    </Effects>
    <Perform>
      <character refId="[AGENT]">
        <speak id="cry" volume="loud"><text>[TEXT]</text></speak>
        <push id="first" target="[target]" begin="600"/>
        <animate dur="3200"><face refId="Anger"/></animate>
        <fall><sync to="second:stroke"/></fall>
        <animate dur="2800"><face refId="pain"/><sync to="second:stroke"/></animate>
      </character>
      <character refId="[target]">
        <release type="posture"/>
        <stagger id="reel"><sync to="first:stroke"/></stagger>
        <animate alignTo="reel" alignType="equals"><face refId="surprise"/></animate>
        <push id="second" target="[AGENT]" alignTo="reel" alignType="metBy"/>
        <animate alignTo="second" alignType="equals"><face refId="Hate"/></animate>
      </character>
      <object refId="camera"><setCamera refId="wide"/></object>
    </Perform>
  </Act>

  <!-- Lily's ways of bearing it -->

  <Act name="cry">
    <Perform>
      <character refId="[AGENT]">
        <animate id="sobs" dur="4200"><gesture refId="weep"/></animate>
        <complexion refId="tears" alignTo="sobs" alignType="equals"/>
        <release type="gaze"/>
        <animate hold="true" begin="3200" dur="1000"><posture refId="hangHead"/></animate>
      </character>
      <object refId="camera"><setCamera refId="low"/></object>
    </Perform>
  </Act>

  <Act name="refuse-to-fight([bully])">
    <Perform>
      <character refId="[AGENT]">
        <animate id="fists" dur="2000"><gesture refId="clenchFists"/></animate>
        <speak id="line" volume="soft" begin="1500"><text>[TEXT]</text></speak>
        <animate alignTo="line" alignType="startsWith"><gesture refId="shakeSad"/></animate>
        <animate alignTo="line" alignType="equals"><face refId="Distress" intensity="1.3"/></animate>
        <animate hold="true" begin="2000" dur="1200"><posture refId="Anxious"/></animate>
      </character>
      <object refId="camera"><setCamera refId="on[AGENT]"/></object>
    </Perform>
  </Act>

  <Act name="AskQuestion([target],stop)">
    <Effects>
      <Effect probability="0.6">
        <Property name="[target](agrees,stop)" value="True"/>
        <Property name="[target](beaten)" value="True"/>
      </Effect>
    </Effects>
    <Perform>
      <character refId="[AGENT]">
        <speak id="line" volume="loud"><text>[TEXT]</text></speak>
        <animate alignTo="line" alignType="startsWith"><gesture refId="stop"/></animate>
        <animate alignTo="line" alignType="equals"><face refId="Anger" intensity="0.6"/></animate>
      </character>
      <object refId="camera"><setCamera refId="on[AGENT]"/></object>
    </Perform>
  </Act>

  <Act name="ignore([target])">
    <Effects><Effect probability="0.4"><Property name="[target](beaten)" value="True"/></Effect></Effects>
    <Perform>
      <character refId="[AGENT]">
        <animate id="away" dur="4000"><gesture refId="gaze" target="-3 1.3 3"/></animate>
        <animate alignTo="away" alignType="equals"><posture refId="armsFolded"/></animate>
        <speak begin="700"><text>[TEXT]</text></speak>
      </character>
      <object refId="camera"><setCamera refId="wide"/></object>
    </Perform>
  </Act>

  <!-- Words. The first act that matches counts, so the general ones come last. -->

  <Act name="say([target],insult)">
    <Perform>
      <character refId="[AGENT]">
        <speak id="line"><text>[TEXT]</text></speak>
        <animate alignTo="line" alignType="startsWith"><gesture refId="accuse"/></animate>
        <animate alignTo="line" alignType="equals"><face refId="disgust" intensity="0.7"/></animate>
        <animate hold="true" begin="1800" dur="700"><posture refId="handsOnHips"/></animate>
      </character>
      <object refId="camera"><setCamera refId="on[AGENT]"/></object>
    </Perform>
  </Act>

  <Act name="say([target],taunt)">
    <Perform>
      <character refId="[AGENT]">
        <speak id="line"><text>[TEXT]</text></speak>
        <animate alignTo="line" alignType="startsWith"><gesture refId="point" target="books"/></animate>
        <animate hold="true" alignTo="line" alignType="metBy" dur="700"><posture refId="armsFolded"/></animate>
      </character>
      <object refId="camera"><setCamera refId="wide"/></object>
    </Perform>
  </Act>

  <Act name="say([target],complain)">
    <Perform>
      <character refId="[AGENT]">
        <speak id="line"><text>[TEXT]</text></speak>
        <animate alignTo="line" alignType="startsWith"><gesture refId="point" target="books"/></animate>
        <animate dur="1100"><gesture refId="gaze" target="books"/></animate>
      </character>
      <object refId="camera"><setCamera refId="on[AGENT]"/></object>
    </Perform>
  </Act>

  <Act name="say([target],mock)">
    <Perform>
      <character refId="[AGENT]">
        <animate id="laugh" dur="1700"><gesture refId="laugh"/></animate>
        <speak id="line" begin="1300"><text>[TEXT]</text></speak>
        <animate dur="3200"><gesture refId="point" target="[target]"/></animate>
      </character>
      <object refId="camera">
        <setCamera refId="on[AGENT]"/>
        <setCamera refId="wide" alignTo="laugh" alignType="metBy"/>
      </object>
    </Perform>
  </Act>

  <Act name="say([target],threaten)">
    <Effects><Effect><Property name="[AGENT](done)" value="True"/></Effect></Effects>
    <Perform>
      <character refId="[AGENT]">
        <speak id="line"><text>[TEXT]</text></speak>
        <animate alignTo="line" alignType="startsWith"><gesture refId="shakeFist"/></animate>
        <animate alignTo="line" alignType="equals"><face refId="Anger"/></animate>
      </character>
      <object refId="camera"><setCamera refId="on[AGENT]"/></object>
    </Perform>
  </Act>

  <Act name="say([target],insultagain)">
    <Effects><Effect><Property name="[AGENT](done)" value="True"/></Effect></Effects>
    <Perform>
      <character refId="[AGENT]">
        <speak id="line"><text>[TEXT]</text></speak>
        <animate alignTo="line" alignType="startsWith"><gesture refId="shoo"/></animate>
        <animate alignTo="line" alignType="equals"><face refId="contempt"/></animate>
      </character>
      <object refId="camera"><setCamera refId="on[AGENT]"/></object>
    </Perform>
  </Act>

  <Act name="say([target],giveup)">
    <Effects><Effect><Property name="[AGENT](done)" value="True"/></Effect></Effects>
    <Perform>
      <character refId="[AGENT]">
        <release type="posture"/>
        <speak id="line"><text>[TEXT]</text></speak>
        <animate alignTo="line" alignType="startsWith"><gesture refId="handsUp"/></animate>
        <animate alignTo="line" alignType="equals"><face refId="Resentment"/></animate>
      </character>
      <object refId="camera"><setCamera refId="on[AGENT]"/></object>
    </Perform>
  </Act>

  <Act name="say(User,help)">
    <Perform>
      <character refId="[AGENT]">
        <release/>
        <turn id="round" target="front"/>
        <speak id="line" alignTo="round" alignType="metBy"><text>[TEXT]</text></speak>
        <animate alignTo="line" alignType="startsWith"><gesture refId="plead"/></animate>
        <animate hold="true"><face refId="Distress" intensity="1.2"/></animate>
      </character>
      <object refId="camera"><setCamera refId="front"/></object>
    </Perform>
  </Act>

  <Act name="say(User,willtry)">
    <Perform>
      <character refId="[AGENT]">
        <release/>
        <speak id="line"><text>[TEXT]</text></speak>
        <animate><gesture refId="nodSlow"/></animate>
        <animate alignTo="line" alignType="equals"><face refId="Hope"/></animate>
      </character>
    </Perform>
  </Act>

  <Act name="say(User)">
    <Perform>
      <character refId="[AGENT]">
        <release/>
        <turn id="round" target="front"/>
        <speak gestures="auto" alignTo="round" alignType="metBy"><text>[TEXT]</text></speak>
      </character>
      <object refId="camera"><setCamera refId="front"/></object>
    </Perform>
  </Act>

  <Act name="say">
    <Perform>
      <character refId="[AGENT]"><speak gestures="auto"><text>[TEXT]</text></speak></character>
      <object refId="camera"><setCamera refId="on[AGENT]"/></object>
    </Perform>
  </Act>
</Episode>
