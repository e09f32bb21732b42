<GoalLibrary>
  <ActivePursuitGoal name="Host([guest])">
    <PreConditions><RecentEvent subject="[guest]" action="arrive"/></PreConditions>
    <SuccessConditions><Property name="[guest](served)" value="True"/></SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="Thank([host])">
    <PreConditions><RecentEvent subject="[host]" action="serve" target="[SELF]"/></PreConditions>
    <SuccessConditions><RecentEvent subject="[SELF]" action="thank" target="[host]"/></SuccessConditions>
  </ActivePursuitGoal>
</GoalLibrary>
