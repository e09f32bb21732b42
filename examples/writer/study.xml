<?xml version="1.0" encoding="UTF-8"?>
<!--
  A writer goes about his study, after Corradini, Mehta and Bernsen. Run: pml-player serve study.xml

  Click a thing, and he turns to it. Click him, or use the menu, and he stops to listen.
  The menu's id is `user`, so its choices reach him as that fact.
-->
<definitions id="study">
  <object id="Desk" src="builtin:desk" position="-1.5 0 -0.3" rotation="0 35 0"/>
  <object id="Quill" src="builtin:quill" position="-1.85 0.74 -0.05"/>
  <object id="Book" src="builtin:book" position="-1.05 0.74 -0.65" rotation="0 60 0"/>
  <object id="Chair" src="builtin:chair" position="0 0 -1.7" rotation="0 10 0"/>
  <object id="Plant" src="builtin:plant" position="1.35 0 -0.6" rotation="0 -70 0" scale="1.25"/>
  <target id="Centre" position="0 0 0.2"/>
  <target id="Front" position="0.7 0 0.9"/>
  <target id="BehindDesk" position="-1.9 0 -0.9"/>
  <camera id="Room" position="0.2 1.9 5" lookAt="0.1 0.95 -0.2" fov="32"/>
  <character id="Writer" src="builtin:ben" position="0 0 0.2">
    <liveliness scripts="writer.script"/>
  </character>
  <menu id="user" title="You">
    <item value="speaking">Speak to him</item>
    <item value="left">Leave him be</item>
  </menu>
</definitions>
