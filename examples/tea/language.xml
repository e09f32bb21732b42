<Language>
  <Say act="arrive"><Line>Hello, Ada. Is there any tea?</Line><Line>What a day. I could do with a tea.</Line></Say>
  <Say act="rinse"><Line>Let me rinse a cup first.</Line><Line>This cup needs a rinse.</Line></Say>
  <Say act="fill"><Line>Now some fresh water.</Line><Line>The kettle is empty.</Line></Say>
  <Say act="boil"><Line>This hob does not always light.</Line><Line>Come on, boil.</Line></Say>
  <Say act="brew"><Line>There, it is boiling.</Line><Line>Hot at last.</Line></Say>
  <Say act="serve([guest])"><Line>Here you are, [guest].</Line><Line>Your tea, [guest].</Line></Say>
  <Say act="thank([host])">
    <Line>Thank you, [host].</Line>
    <Line>Just what I needed.</Line>
  </Say>
</Language>
