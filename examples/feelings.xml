<!-- pml-player play examples/feelings.xml
     Ben scolds Mei, Ada feels for her, and praise makes it up. Nobody is told what face to make; F2 shows why they do. -->
<pml>
  <definitions id="cast">
    <character id="Ada" position="0 0 0"/>
    <character id="Ben" position="0.8 0 0" rotation="0 -15 0"/>
    <character id="Mei" position="-0.8 0 0" rotation="0 15 0"/>
  </definitions>

  <AffectDefinition id="natures">
    <CharacterAffect name="Ada">
      <Appraisal>
        <IndirectEmotion emotion="Shame" performer="*"><BadEventForGoodOther liking="0.8"/></IndirectEmotion>
        <IndirectEmotion emotion="Gratification" performer="*"><GoodEventForGoodOther liking="0.8"/></IndirectEmotion>
      </Appraisal>
    </CharacterAffect>
    <CharacterAffect name="Ben">
      <Appraisal>
        <SelfAct type="Scold"><BadEvent/><BadActOther praiseworthiness="-0.6"/></SelfAct>
        <SelfAct type="Praise"><GoodEvent desirability="1"/><GoodActOther/></SelfAct>
      </Appraisal>
    </CharacterAffect>
    <CharacterAffect name="Mei">
      <Appraisal>
        <DirectAct type="Scold" performer="*"><BadActSelf praiseworthiness="-0.8"/></DirectAct>
        <DirectAct type="Praise" performer="*"><GoodEvent desirability="1"/><GoodActSelf/></DirectAct>
      </Appraisal>
    </CharacterAffect>
  </AffectDefinition>

  <actions id="scolding" start="true">
    <character refId="Ben">
      <speak id="s" begin="500" gestures="auto">
        <text>You deleted the holiday photos? All of them?</text>
        <appraisal act="Scold" addressee="Mei" elicitor="lost photos"/>
      </speak>
    </character>
    <character refId="Mei">
      <speak id="sorry" alignTo="s" alignType="after"><text><break dur="1200"/>I am so sorry.</text></speak>
      <pause alignTo="sorry" alignType="after" dur="3000"/>
    </character>
  </actions>

  <actions id="making-up" start="true">
    <character refId="Mei">
      <speak id="s"><text>Wait. I made a copy last week.</text></speak>
    </character>
    <character refId="Ben">
      <speak id="praise" alignTo="s" alignType="after" gestures="auto">
        <text>You did? That was clever of you!</text>
        <appraisal act="Praise" addressee="Mei" elicitor="the copy"/>
      </speak>
      <pause alignTo="praise" alignType="after" dur="9000"/>
    </character>
  </actions>
</pml>
