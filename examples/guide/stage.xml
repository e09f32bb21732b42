<?xml version="1.0" encoding="UTF-8"?>
<!-- The museum. guide.py starts the player with it. make_slides.py draws the slides. -->
<pml>
  <definitions id="museum">
    <character id="Ada" src="builtin:ada" position="0.8 0 0.2" rotation="0 -8 0"/>
    <object id="Studio" src="builtin:studio"/>
    <object id="Screen" src="builtin:screen" position="-0.6 1.5 -0.5" rotation="0 8 0"/>
    <image id="welcome" src="welcome.jpg" refId="Screen"/>
    <image id="amphora" src="amphora.jpg" refId="Screen"/>
    <image id="astrolabe" src="astrolabe.jpg" refId="Screen"/>
    <image id="ammonite" src="ammonite.jpg" refId="Screen"/>
    <camera id="Visitor" position="0 1.45 3.6" lookAt="-0.05 1.28 0" fov="27"/>
    <textInput id="question" title="Ask the guide"/>
  </definitions>
  <actions id="opening" start="true">
    <!-- Without the studio, the backdrop is a plain wall and floor. -->
    <object refId="Studio"><hide/></object>
    <object refId="Screen"><show refId="welcome"/></object>
  </actions>
</pml>
