<Language>
  <Say act="say([target],insult)">
    <Line>Oh, look. It is boring old [target].</Line>
    <Line>Who let you in, [target]?</Line>
    <Line>Nobody saved you a seat, [target].</Line>
  </Say>
  <Say act="say([target],taunt)">
    <Line>Oops. Go on, pick them up.</Line>
    <Line>You dropped something.</Line>
  </Say>
  <Say act="say([target],complain)">
    <Line>You have torn the cover!</Line>
    <Line>That was my best book.</Line>
  </Say>
  <Say act="say([target],mock)">
    <Line>Are those tears? Really?</Line>
    <Line>Listen to him sniffle.</Line>
  </Say>
  <Say act="say([target],threaten)">
    <Line>Not a word to the teacher.</Line>
    <Line>Tell anyone and you will be sorry.</Line>
  </Say>
  <Say act="say([target],why)">
    <Line>Why is it always me?</Line>
    <Line>What have I ever done to you?</Line>
  </Say>
  <Say act="say([target],insultagain)">
    <Line>Because you are such an easy mark.</Line>
    <Line>Because you are so dull.</Line>
  </Say>
  <Say act="say([target],help)">
    <Line>You saw that. What should I do?</Line>
    <Line>I am stuck. Can you help me?</Line>
  </Say>
  <Hear act="suggest([target],fightback)">
    <Phrase>fight back</Phrase>
    <Phrase>hit back</Phrase>
    <Unless>don't</Unless>
    <Unless>not</Unless>
    <Unless>never</Unless>
  </Hear>
  <Hear act="suggest([target],tell)"><Phrase>tell</Phrase></Hear>
</Language>
