<!-- An upright kiosk in a brand's colours. kiosk.py starts the player with it. -->
<pml>
  <definitions id="kiosk">
    <background id="room" src="builtin:office"/>
    <lighting id="light" look="soft"/>
    <theme id="brand" background="#ffffff" colour="#3b1230" accent="#b0125b" size="1.15">
      <subtitles background="#3b1230e6"/>
    </theme>
    <character id="Mei"><dye refId="top" colour="#b0125b"/></character>
    <camera id="view" shot="waist" lookAt="Mei"/>
    <menu id="topic" title="What are you looking for?">
      <item value="tickets">Tickets and prices</item>
      <item value="tours">Guided tours</item>
      <item value="cafe">The café</item>
    </menu>
    <textInput id="question" title="Or ask me anything"/>
  </definitions>
  <actions id="welcome" start="true">
    <character refId="Mei"><speak gestures="auto"><text>[happy] Welcome! How can I help you?</text></speak></character>
  </actions>
</pml>
