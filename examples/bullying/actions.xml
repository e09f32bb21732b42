<!-- What the characters believe that they can do, and what they expect of it. -->
<DomainActions>
  <Action name="walk-to([target])">
    <PreConditions><Property name="[AGENT](pose)" value="standing"/></PreConditions>
    <Effects><Effect probability="1"><Property name="[AGENT](near,[target])" value="True"/></Effect></Effects>
  </Action>
  <Action name="stand-up">
    <PreConditions><Property name="[AGENT](pose)" value="fallen"/></PreConditions>
    <Effects><Effect probability="1"><Property name="[AGENT](pose)" value="standing"/></Effect></Effects>
  </Action>
  <Action name="leave">
    <PreConditions><Property name="[AGENT](pose)" value="standing"/></PreConditions>
    <Effects><Effect probability="1"><Property name="[AGENT](gone)" value="True"/></Effect></Effects>
  </Action>
  <Action name="sweep([item])">
    <PreConditions>
      <Property name="[AGENT](pose)" value="standing"/>
      <Property name="[AGENT](near,[item])" value="True"/>
      <Property name="[item](place)" value="desk"/>
    </PreConditions>
    <Effects><Effect probability="1"><Property name="[item](place)" value="floor"/></Effect></Effects>
  </Action>
  <Action name="pick-up([item])">
    <PreConditions>
      <Property name="[AGENT](pose)" value="standing"/>
      <Property name="[AGENT](near,[item])" value="True"/>
      <Property name="[item](place)" value="floor"/>
    </PreConditions>
    <Effects><Effect probability="1"><Property name="[item](place)" value="hand"/></Effect></Effects>
  </Action>
  <Action name="push([target])">
    <PreConditions>
      <Property name="[AGENT](pose)" value="standing"/>
      <Property name="[AGENT](near,[target])" value="True"/>
    </PreConditions>
    <Effects><Effect probability="0.5"><Property name="[target](pose)" value="fallen"/></Effect></Effects>
  </Action>
  <Action name="attack([target])">
    <PreConditions><Property name="[AGENT](pose)" value="standing"/></PreConditions>
    <Effects>
      <Effect probability="0.6"><Property name="[target](hurt)" value="True"/></Effect>
      <Effect probability="0.4"><Property name="[SELF](hurt)" value="True"/></Effect>
    </Effects>
  </Action>
  <Action name="refuse-to-fight([bully],[reason])"/>
  <Action name="ignore([target])"/>
  <Action name="say([target],[what])">
    <PreConditions><Property name="[target]" operator="!=" value="[AGENT]"/></PreConditions>
  </Action>
  <Action name="AskQuestion([target],[question])">
    <PreConditions><Property name="[target]" operator="!=" value="[AGENT]"/></PreConditions>
    <Effects>
      <Effect probability="0.5"><Property name="[target](agrees,[question])" value="True"/></Effect>
    </Effects>
  </Action>
</DomainActions>
