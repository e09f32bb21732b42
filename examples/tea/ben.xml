<Character>
  <Goals><Goal name="Thank([host])" importanceOfSuccess="4" importanceOfFailure="2"/></Goals>
  <EventReactions>
    <EmotionalReaction desirability="5" praiseworthiness="4">
      <Event subject="*" action="serve" target="[SELF]"/>
    </EmotionalReaction>
  </EventReactions>
</Character>
