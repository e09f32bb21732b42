<DomainActions>
  <Action name="fill">
    <Effects><Effect probability="1"><Property name="kettle(full)" value="True"/></Effect></Effects>
  </Action>
  <Action name="boil">
    <PreConditions><Property name="kettle(full)" value="True"/></PreConditions>
    <Effects><Effect probability="1"><Property name="kettle(hot)" value="True"/></Effect></Effects>
  </Action>
  <Action name="rinse">
    <Effects>
      <Effect probability="1"><Property name="cup(clean)" value="True"/></Effect>
      <Effect probability="1"><Property name="kettle(full)" value="False"/></Effect>
    </Effects>
  </Action>
  <Action name="brew">
    <PreConditions>
      <Property name="kettle(hot)" value="True"/>
      <Property name="kettle(full)" value="True"/>
      <Property name="cup(clean)" value="True"/>
    </PreConditions>
    <Effects><Effect probability="1"><Property name="cup(tea)" value="True"/></Effect></Effects>
  </Action>
  <Action name="serve([guest])">
    <PreConditions><Property name="cup(tea)" value="True"/></PreConditions>
    <Effects><Effect probability="1"><Property name="[guest](served)" value="True"/></Effect></Effects>
  </Action>
  <Action name="thank([host])"/>
</DomainActions>
