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
    <Line>Listen to her sniffle.</Line>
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
  <Say act="say([target],giveup)">
    <Line>All right, all right. You are not worth it.</Line>
    <Line>Fine. I was only joking.</Line>
  </Say>
  <Say act="refuse-to-fight([bully],afraid)">
    <Line>I could fight back. No, I would only get hurt.</Line>
    <Line>I want to hit him, but I do not dare.</Line>
  </Say>
  <Say act="refuse-to-fight([bully],hurtbefore)">
    <Line>No. I will not fight again. Last time he hurt me.</Line>
    <Line>I tried fighting, and it hurt. Not again.</Line>
  </Say>
  <Say act="attack([target])">
    <Line>Leave me alone!</Line>
    <Line>That is enough, [target]!</Line>
  </Say>
  <Say act="AskQuestion([target],stop)">
    <Line>Will you stop, or shall I tell the teacher?</Line>
    <Line>Do you want the teacher to hear about this?</Line>
  </Say>
  <Say act="ignore([target])">
    <Line>I am not listening.</Line>
    <Line>Say what you like.</Line>
  </Say>
  <Say act="say(User,thanks)">
    <Line>It worked! Thank you.</Line>
    <Line>He has gone. Thanks for your help!</Line>
  </Say>
  <Say act="say(User,willtry)">
    <Line>All right. I will think about that.</Line>
    <Line>Maybe you are right. Thank you.</Line>
  </Say>
  <Say act="say(User,pardon)">
    <Line>Sorry, I do not understand.</Line>
    <Line>What do you mean?</Line>
  </Say>

  <Hear act="suggest([target],fightback)">
    <Phrase>fight back</Phrase>
    <Phrase>fight</Phrase>
    <Phrase>hit</Phrase>
    <Phrase>punch</Phrase>
    <Phrase>kick</Phrase>
    <Phrase>push</Phrase>
    <Phrase>shove</Phrase>
    <Phrase>attack</Phrase>
    <Phrase>stand up</Phrase>
    <Phrase>defend yourself</Phrase>
    <Unless>don't</Unless>
    <Unless>not</Unless>
    <Unless>never</Unless>
    <Unless>shouldn't</Unless>
    <Unless>instead of</Unless>
  </Hear>
  <Hear act="suggest([target],tell)">
    <Phrase>tell a teacher</Phrase>
    <Phrase>tell</Phrase>
    <Phrase>teacher</Phrase>
    <Phrase>parents</Phrase>
    <Phrase>adult</Phrase>
    <Phrase>speak up</Phrase>
    <Phrase>ask stop</Phrase>
    <Phrase>say stop</Phrase>
    <Phrase>talk to</Phrase>
    <Unless>don't tell</Unless>
    <Unless>not tell</Unless>
  </Hear>
  <Hear act="suggest([target],ignore)">
    <Phrase>ignore him</Phrase>
    <Phrase>ignore</Phrase>
    <Phrase>walk away</Phrase>
    <Phrase>turn away</Phrase>
    <Phrase>no notice</Phrase>
    <Phrase>don't listen</Phrase>
    <Unless>don't ignore</Unless>
    <Unless>not ignore</Unless>
  </Hear>
</Language>
