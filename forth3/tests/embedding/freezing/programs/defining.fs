\ Defining words, definitions that are half compiled, and forgetting.
: row create cells allot does> swap cells + ;  4 row table  7 2 table !  2 table ?
5 value five  2e fconstant two  1 2 2constant pair  defer act  synonym plus +
:noname five 1 plus ; is act  act .  6 to five  act .  two f.  pair . .
: unless postpone 0= postpone if ; immediate
: pause 3 0 do i . loop ;
: half {: a b :}
  a 0 do
    [ pause ] i b = unless [: 2 * [ pause ] 1+ ;] i swap execute . then
  loop  s" done" type ;
3 1 half  see half
vocabulary mine  also mine definitions  : area formula" two×five+sqrt 4" f. ;  area
previous definitions
marker undo  : gone 1 ;  ' gone  100 allot  undo  catch . here .
: first 1 ;  : second 2 ;  forget first  [defined] second .
:noname ; .  0 [if] skipped
  over lines [else] 3 . [then] ( a comment
that spans lines ) cr
