<?xml version="1.0" encoding="UTF-8"?>
<!-- A word puzzle, after Martinho and Paiva. Run `pml-player serve stage.xml`, and then puzzle.py. -->
<definitions id="puzzle">
  <character id="Ada">
    <!-- She would like the word to be complete. Her reactions are over soon, where a mood would linger and mislead. -->
    <liveliness affect="off"><sensor id="word" target="1"/></liveliness>
  </character>
  <camera id="Face" shot="bust" lookAt="Ada"/>
  <label id="board" title="Her word"/>
  <menu id="letter" title="The next letter">
    <item value="A">A</item>
    <item value="E">E</item>
    <item value="F">F</item>
    <item value="I">I</item>
    <item value="L">L</item>
    <item value="T">T</item>
    <item value="back">Take one back</item>
  </menu>
</definitions>
