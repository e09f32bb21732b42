<GoalLibrary>
  <InterestGoal name="StayUnhurt">
    <ProtectionConstraints><Property name="[SELF](hurt)" value="False"/></ProtectionConstraints>
  </InterestGoal>
  <ActivePursuitGoal name="FightBack([bully])">
    <PreConditions>
      <RecentEvent subject="[bully]" action="say" target="[SELF]" parameters="insult"/>
    </PreConditions>
    <SuccessConditions><Property name="[bully](hurt)" value="True"/></SuccessConditions>
    <FailureConditions><Property name="[SELF](hurt)" value="True"/></FailureConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="Provoke([victim])">
    <PreConditions>
      <RecentEvent subject="[SELF]" action="say" target="[victim]" parameters="insult"/>
      <Property name="[item](owner)" value="[victim]"/>
      <Property name="[item](place)" value="desk"/>
    </PreConditions>
    <SuccessConditions><Property name="[item](place)" value="floor"/></SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="Taunt([victim])">
    <PreConditions>
      <RecentEvent subject="[SELF]" action="sweep" target="[item]"/>
      <Property name="[item](owner)" value="[victim]"/>
      <Property name="[item](place)" value="floor"/>
    </PreConditions>
    <SuccessConditions>
      <RecentEvent subject="[SELF]" action="say" target="[victim]" parameters="taunt"/>
    </SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="Recover([item])">
    <PreConditions>
      <Property name="[item](owner)" value="[SELF]"/>
      <Property name="[item](place)" value="floor"/>
      <RecentEvent subject="*" action="say" target="[SELF]" parameters="taunt"/>
    </PreConditions>
    <SuccessConditions><Property name="[item](place)" value="hand"/></SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="Complain([bully])">
    <PreConditions>
      <RecentEvent subject="[bully]" action="sweep" target="[item]"/>
      <Property name="[item](owner)" value="[SELF]"/>
      <Property name="[item](torn)" value="True"/>
    </PreConditions>
    <SuccessConditions>
      <RecentEvent subject="[SELF]" action="say" target="[bully]" parameters="complain"/>
    </SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="Shove([victim])">
    <PreConditions>
      <RecentEvent subject="[victim]" action="pick-up"/>
      <Property name="[victim]" operator="!=" value="[SELF]"/>
    </PreConditions>
    <SuccessConditions><RecentEvent subject="[SELF]" action="push" target="[victim]"/></SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="GetUp">
    <PreConditions>
      <Property name="[SELF](pose)" value="fallen"/>
      <RecentEvent subject="*" action="say" target="[SELF]" parameters="threaten"/>
    </PreConditions>
    <SuccessConditions><Property name="[SELF](pose)" value="standing"/></SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="AskWhy([bully])">
    <PreConditions>
      <RecentEvent subject="[bully]" action="push" target="[SELF]"/>
      <Property name="[SELF](indignant)" value="True"/>
      <Property name="[SELF](pose)" value="standing"/>
      <RecentEvent occurred="False" subject="[SELF]" action="cry"/>
    </PreConditions>
    <SuccessConditions>
      <RecentEvent subject="[SELF]" action="say" target="[bully]" parameters="why"/>
    </SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="BrushOff([victim])">
    <PreConditions>
      <RecentEvent subject="[victim]" action="say" target="[SELF]" parameters="why"/>
    </PreConditions>
    <SuccessConditions>
      <RecentEvent subject="[SELF]" action="say" target="[victim]" parameters="insultagain"/>
    </SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="AskForHelp">
    <PreConditions>
      <Property name="User(present)" value="True"/>
      <RecentEvent subject="*" action="push" target="[SELF]"/>
      <Property name="[SELF](pose)" value="standing"/>
    </PreConditions>
    <SuccessConditions>
      <RecentEvent subject="[SELF]" action="say" target="User" parameters="help"/>
    </SuccessConditions>
  </ActivePursuitGoal>
</GoalLibrary>
