\ Words that go on running after their callees have been forgotten or changed.
marker undo
0 constant off  5 constant five  variable total  : small? 3 < ;
: long-one 3 0 do i . i 1+ . i 2 + . i 3 + . i 4 + . i 5 + . i 6 + . loop ;
: each ( n -- ) 0 do i small? if five . then off if 99 . then loop ;
: again  undo  s" : a 1 . ; : b 2 . ; : c 3 . ; : d 4 . ; : e 5 . ; : f 6 . ; e" evaluate
  4 0 do i small? . five . off if 99 . then loop  long-one  4 each ;
again
begin-structure point  field: x
  : early 3 0 do point . loop point ;
  field: y
end-structure
: later early . point . ;  later  ' early execute .
: doubling does> @ 2* ;
create one 4 ,  : use 3 0 do one one - . loop ;  marker undo
: self-forgetting  s" forget self-forgetting : other 7 . ;" evaluate 2 0 do use loop ;
self-forgetting other cr
