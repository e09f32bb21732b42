<Character>
  <Goals><Goal name="Host([guest])" importanceOfSuccess="6" importanceOfFailure="4"/></Goals>
</Character>
