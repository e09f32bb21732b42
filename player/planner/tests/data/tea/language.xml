<Language>
  <Say act="thank([host])">
    <Line>Thank you, [host].</Line>
    <Line>Just what I needed.</Line>
  </Say>
</Language>
