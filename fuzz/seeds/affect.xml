<AffectComputation>
  <AvailableEmotions><EmotionSpecification name="Hate" use="false"/></AvailableEmotions>
  <MoodRelations><EmotionRelation name="Joy" pleasure="0.4" arousal="0.2" dominance="0.1"/></MoodRelations>
</AffectComputation>
<AffectDefinition>
  <CharacterAffect name="Zoë">
    <PersonalitySpecification openness="0.4" conscientiousness="0.8" extraversion="0.6" agreeableness="0.3"
                              neurotism="0.4" emotioninfluence="0.2"/>
    <MoodSpecification decaytime="1200000"/>
    <EmotionSpecification decaytime="20000" decayperiod="500" decayfunction="linear" baseline="0.5"/>
    <Appraisal>
      <Basic><GoodEvent desirability="0.9"/></Basic>
      <DirectAct type="Insult" performer="*"><BadEvent/><BadActOther praiseworthiness="-0.8"/></DirectAct>
    </Appraisal>
  </CharacterAffect>
</AffectDefinition>
<AffectInput><Character name="Zoë"/><Event type="GoodEvent" intensity="0.7" elicitor="cake"/></AffectInput>
<AffectScript>
  <Item time="1000"><AffectInput><Character name="User"/><Act type="Insult" addressee="Zoë"/></AffectInput></Item>
  <Item time="3000"><ResetCharacter name="Zoë"/></Item>
</AffectScript>
