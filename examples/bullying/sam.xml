<Character>
  <EmotionalThresholds>
    <EmotionalThreshold emotion="Hope" threshold="1" decay="2"/>
    <EmotionalThreshold emotion="Fear" threshold="5" decay="8"/>
    <EmotionalThreshold emotion="Hate" threshold="2" decay="5"/>
    <EmotionalThreshold emotion="Gloating" threshold="1" decay="8"/>
    <EmotionalThreshold emotion="Reproach" threshold="1" decay="4"/>
    <EmotionalThreshold emotion="Disappointment" threshold="5" decay="8"/>
  </EmotionalThresholds>
  <Goals>
    <Goal name="StayUnhurt" importanceOfSuccess="0" importanceOfFailure="10"/>
    <Goal name="FightBack([bully])" importanceOfSuccess="6" importanceOfFailure="5"/>
    <Goal name="Provoke([victim])" importanceOfSuccess="8" importanceOfFailure="5"/>
    <Goal name="Taunt([victim])" importanceOfSuccess="6" importanceOfFailure="3"/>
    <Goal name="Shove([victim])" importanceOfSuccess="6" importanceOfFailure="5"/>
    <Goal name="BrushOff([victim])" importanceOfSuccess="5" importanceOfFailure="3"/>
    <Goal name="GiveUp([victim])" importanceOfSuccess="1" importanceOfFailure="1"/>
    <Goal name="Leave" importanceOfSuccess="1" importanceOfFailure="1"/>
  </Goals>
  <InterpersonalRelations><Relation target="Lily" like="-5"/></InterpersonalRelations>
  <EventReactions>
    <EmotionalReaction desirability="6" desirabilityForOther="-8" praiseworthiness="-5">
      <Event subject="*" action="cry"/>
    </EmotionalReaction>
    <EmotionalReaction desirability="-7">
      <Event subject="[SELF]" action="PROPERTY-CHANGED" target="beaten" parameters="True"/>
    </EmotionalReaction>
  </EventReactions>
  <ActionTendencies>
    <ActionTendency action="say([Target],insult)">
      <ElicitingEmotion type="Hate" minIntensity="1">
        <CauseEvent subject="[SELF]" action="look-at"/>
      </ElicitingEmotion>
    </ActionTendency>
    <ActionTendency action="say([Subject],mock)">
      <ElicitingEmotion type="Gloating" minIntensity="2"><CauseEvent subject="*" action="cry"/></ElicitingEmotion>
    </ActionTendency>
    <ActionTendency action="say([Subject],threaten)">
      <ElicitingEmotion type="Reproach" minIntensity="1"><CauseEvent subject="*" action="cry"/></ElicitingEmotion>
    </ActionTendency>
  </ActionTendencies>
</Character>
