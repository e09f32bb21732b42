<Character>
  <EmotionalThresholds>
    <EmotionalThreshold emotion="Hope" threshold="4" decay="8"/>
    <EmotionalThreshold emotion="Fear" threshold="1" decay="2"/>
    <EmotionalThreshold emotion="Distress" threshold="1" decay="2"/>
    <EmotionalThreshold emotion="Disappointment" threshold="2" decay="5"/>
    <EmotionalThreshold emotion="FearsConfirmed" threshold="2" decay="5"/>
    <EmotionalThreshold emotion="Reproach" threshold="3" decay="5"/>
    <EmotionalThreshold emotion="Anger" threshold="2" decay="5"/>
  </EmotionalThresholds>
  <Goals>
    <Goal name="StayUnhurt" importanceOfSuccess="0" importanceOfFailure="10"/>
    <Goal name="FightBack([bully])" importanceOfSuccess="5" importanceOfFailure="5"/>
    <Goal name="BackDown([bully])" importanceOfSuccess="4" importanceOfFailure="1"/>
    <Goal name="BackDownAgain([bully])" importanceOfSuccess="4" importanceOfFailure="1"/>
    <Goal name="SpeakUp([bully])" importanceOfSuccess="2" importanceOfFailure="2"/>
    <Goal name="Ignore([bully])" importanceOfSuccess="1" importanceOfFailure="1"/>
    <Goal name="Complain([bully])" importanceOfSuccess="4" importanceOfFailure="2"/>
    <Goal name="Recover([item])" importanceOfSuccess="3" importanceOfFailure="4"/>
    <Goal name="AskWhy([bully])" importanceOfSuccess="4" importanceOfFailure="2"/>
    <Goal name="GetUp" importanceOfSuccess="4" importanceOfFailure="3"/>
    <Goal name="AskForHelp" importanceOfSuccess="3" importanceOfFailure="3"/>
    <Goal name="ThankUser" importanceOfSuccess="3" importanceOfFailure="3"/>
  </Goals>
  <EventReactions>
    <EmotionalReaction desirability="-2">
      <Event subject="Sam" action="enter"/>
    </EmotionalReaction>
    <EmotionalReaction desirability="-4" praiseworthiness="-3">
      <Event subject="*" action="say" target="[SELF]" parameters="insult"/>
    </EmotionalReaction>
    <EmotionalReaction desirability="-4" praiseworthiness="-3">
      <Event subject="*" action="say" target="[SELF]" parameters="insultagain"/>
    </EmotionalReaction>
    <EmotionalReaction desirability="-4" praiseworthiness="-3">
      <Event subject="*" action="say" target="[SELF]" parameters="taunt"/>
    </EmotionalReaction>
    <EmotionalReaction desirability="-5" praiseworthiness="-3">
      <Event subject="*" action="say" target="[SELF]" parameters="mock"/>
    </EmotionalReaction>
    <EmotionalReaction desirability="-5" praiseworthiness="-3">
      <Event subject="*" action="say" target="[SELF]" parameters="threaten"/>
    </EmotionalReaction>
    <EmotionalReaction desirability="7">
      <Event subject="*" action="say" target="[SELF]" parameters="giveup"/>
    </EmotionalReaction>
    <EmotionalReaction desirability="-5" praiseworthiness="-4">
      <Event subject="*" action="sweep"/>
    </EmotionalReaction>
    <EmotionalReaction desirability="-5" praiseworthiness="-5">
      <Event subject="*" action="push" target="[SELF]"/>
    </EmotionalReaction>
    <EmotionalReaction desirability="-9">
      <Event subject="[SELF]" action="PROPERTY-CHANGED" target="pose" parameters="fallen"/>
    </EmotionalReaction>
  </EventReactions>
  <ActionTendencies>
    <ActionTendency action="cry">
      <ElicitingEmotion type="Distress" minIntensity="5"><CauseEvent/></ElicitingEmotion>
    </ActionTendency>
  </ActionTendencies>
</Character>
