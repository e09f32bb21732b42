<?xml version="1.0" encoding="UTF-8"?>
<!-- A lesson on plants, after Lester and Stone. Run `pml-player serve stage.xml`, and then tutor.py. F4 shows her mind. -->
<pml>
  <definitions id="lesson">
    <character id="Tutor" src="builtin:mei" position="-0.15 0 0">
      <liveliness repertoire="tutor.toml"/>
    </character>
    <object id="Plant" src="builtin:plant" position="-0.85 0 0.2" scale="1.1"/>
    <!-- A subproblem that has the name of something on stage is looked at. -->
    <target id="leaves" position="-0.85 1 0.2"/>
    <target id="roots" position="-0.85 0.2 0.2"/>
    <target id="stem" position="-0.85 0.6 0.2"/>
    <camera id="Class" position="0.1 1.4 4.2" lookAt="0 0.95 0" fov="28"/>
    <menu id="leavesMenu" title="Leaves for the desert">
      <item value="wrong">Broad and thin</item>
      <item value="right">Small and waxy</item>
    </menu>
    <menu id="rootsMenu" title="Roots, if the water lies far down">
      <item value="wrong">A shallow mat</item>
      <item value="right">One long taproot</item>
      <item value="also wrong">Roots in the air</item>
    </menu>
    <menu id="stemMenu" title="A stem for months without rain">
      <item value="right">Thick and fleshy</item>
      <item value="wrong">Tall and hollow</item>
    </menu>
  </definitions>
  <actions id="opening" start="true">
    <object refId="camera"><hide refId="leavesMenu"/><hide refId="rootsMenu"/><hide refId="stemMenu"/></object>
  </actions>
</pml>
