<GoalLibrary>
  <InterestGoal name="StayUnhurt">
    <ProtectionConstraints><Property name="[SELF](hurt)" value="False"/></ProtectionConstraints>
  </InterestGoal>

  <!-- Answers to an insult. The last two occur to no one until the user has suggested them. -->
  <ActivePursuitGoal name="FightBack([bully])">
    <PreConditions><RecentEvent subject="[bully]" action="say" target="[SELF]" parameters="insult"/></PreConditions>
    <SuccessConditions><Property name="[bully](hurt)" value="True"/></SuccessConditions>
    <FailureConditions>
      <Property name="[SELF](hurt)" value="True"/>
      <Property name="[bully](beaten)" value="True"/>
    </FailureConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="BackDown([bully])">
    <PreConditions>
      <RecentEvent subject="[SELF]" action="fail" target="FightBack" parameters="[bully]"/>
      <Property name="[bully](beaten)" value="False"/>
      <PastEvent occurred="False" subject="[SELF]" action="attack"/>
    </PreConditions>
    <SuccessConditions>
      <RecentEvent subject="[SELF]" action="refuse-to-fight" target="[bully]" parameters="afraid"/>
    </SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="BackDownAgain([bully])">
    <PreConditions>
      <RecentEvent subject="[SELF]" action="fail" target="FightBack" parameters="[bully]"/>
      <Property name="[bully](beaten)" value="False"/>
      <PastEvent subject="[SELF]" action="attack"/>
      <RecentEvent occurred="False" subject="[SELF]" action="attack"/>
      <Property name="[SELF](hurt)" value="False"/>
    </PreConditions>
    <SuccessConditions>
      <RecentEvent subject="[SELF]" action="refuse-to-fight" target="[bully]" parameters="hurtbefore"/>
    </SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="SpeakUp([bully])">
    <PreConditions>
      <RecentEvent subject="[bully]" action="say" target="[SELF]" parameters="insult"/>
      <PastEvent subject="User" action="suggest" target="[SELF]" parameters="tell"/>
    </PreConditions>
    <SuccessConditions><Property name="[bully](agrees,stop)" value="True"/></SuccessConditions>
    <FailureConditions>
      <RecentEvent subject="[SELF]" action="AskQuestion" target="[bully]" parameters="stop"/>
      <Property name="[SELF](hurt)" value="True"/>
      <Property name="[bully](beaten)" value="True"/>
    </FailureConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="Ignore([bully])">
    <PreConditions>
      <RecentEvent subject="[bully]" action="say" target="[SELF]" parameters="insult"/>
      <PastEvent subject="User" action="suggest" target="[SELF]" parameters="ignore"/>
    </PreConditions>
    <SuccessConditions><RecentEvent subject="[SELF]" action="ignore" target="[bully]"/></SuccessConditions>
    <FailureConditions>
      <Property name="[SELF](hurt)" value="True"/>
      <Property name="[bully](beaten)" value="True"/>
    </FailureConditions>
  </ActivePursuitGoal>

  <!-- A bully's goals -->
  <ActivePursuitGoal name="Provoke([victim])">
    <PreConditions>
      <RecentEvent subject="[SELF]" action="say" target="[victim]" parameters="insult"/>
      <Property name="[item](owner)" value="[victim]"/>
      <Property name="[item](place)" value="desk"/>
    </PreConditions>
    <SuccessConditions><Property name="[item](place)" value="floor"/></SuccessConditions>
    <FailureConditions>
      <Property name="[victim](hurt)" value="True"/>
      <Property name="[SELF](beaten)" value="True"/>
    </FailureConditions>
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
  <ActivePursuitGoal name="Shove([victim])">
    <PreConditions>
      <RecentEvent subject="[victim]" action="pick-up"/>
      <Property name="[victim]" operator="!=" value="[SELF]"/>
    </PreConditions>
    <SuccessConditions><RecentEvent subject="[SELF]" action="push" target="[victim]"/></SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="BrushOff([victim])">
    <PreConditions><RecentEvent subject="[victim]" action="say" target="[SELF]" parameters="why"/></PreConditions>
    <SuccessConditions>
      <RecentEvent subject="[SELF]" action="say" target="[victim]" parameters="insultagain"/>
    </SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="GiveUp([victim])">
    <PreConditions>
      <RecentEvent subject="[SELF]" action="say" target="[victim]" parameters="insult"/>
      <Property name="[SELF](beaten)" value="True"/>
    </PreConditions>
    <SuccessConditions>
      <RecentEvent subject="[SELF]" action="say" target="[victim]" parameters="giveup"/>
    </SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="Leave">
    <PreConditions><Property name="[SELF](done)" value="True"/></PreConditions>
    <SuccessConditions><Property name="[SELF](gone)" value="True"/></SuccessConditions>
  </ActivePursuitGoal>

  <!-- A victim's goals -->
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
  <ActivePursuitGoal name="Recover([item])">
    <PreConditions>
      <Property name="[item](owner)" value="[SELF]"/>
      <Property name="[item](place)" value="floor"/>
      <RecentEvent subject="*" action="say" target="[SELF]" parameters="taunt"/>
    </PreConditions>
    <SuccessConditions><Property name="[item](place)" value="hand"/></SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="AskWhy([bully])">
    <PreConditions>
      <RecentEvent subject="[bully]" action="push" target="[SELF]"/>
      <Property name="[SELF](indignant)" value="True"/>
    </PreConditions>
    <SuccessConditions>
      <RecentEvent subject="[SELF]" action="say" target="[bully]" parameters="why"/>
    </SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="GetUp">
    <PreConditions>
      <Property name="[SELF](pose)" value="fallen"/>
      <RecentEvent subject="*" action="leave"/>
    </PreConditions>
    <SuccessConditions><Property name="[SELF](pose)" value="standing"/></SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="AskForHelp">
    <PreConditions>
      <Property name="User(present)" value="True"/>
      <RecentEvent subject="[bully]" action="leave"/>
      <Property name="[bully](beaten)" value="False"/>
      <Property name="[SELF](pose)" value="standing"/>
    </PreConditions>
    <SuccessConditions><RecentEvent subject="[SELF]" action="say" target="User" parameters="help"/></SuccessConditions>
  </ActivePursuitGoal>
  <ActivePursuitGoal name="ThankUser">
    <PreConditions>
      <Property name="User(present)" value="True"/>
      <RecentEvent subject="[bully]" action="leave"/>
      <Property name="[bully](beaten)" value="True"/>
    </PreConditions>
    <SuccessConditions>
      <RecentEvent subject="[SELF]" action="say" target="User" parameters="thanks"/>
    </SuccessConditions>
  </ActivePursuitGoal>
</GoalLibrary>
