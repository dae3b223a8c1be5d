\ One round of mixed work, which checks its results and leaves nothing behind.

require loads.fs

: produce ( chan -- )  100 0 do  i over chan::send  loop  chan::close ;
: consume ( chan -- sum )  0 begin  over chan::next  while + repeat nip ;
: traffic ( -- )
  4 chan::new  dup 1 ['] produce task::fork  swap
  dup consume 4950 <> abort" a message was lost"  bag::drop reap ;

: sleeper ( -- )  begin 7 sleep::ms again ;
: spinner ( -- )  begin again ;
: waiter ( -- )  1 chan::new chan::recv ;
: hoarder ( -- )  20000 allocate throw drop  ['] sleeper spawn  waiter ;
: stop ( task -- )
  dup task::kill  task::join task::killed <> abort" a child outlived its kill"  drop ;
: kills ( -- )
  20 0 do
    0 ['] sleeper task::fork  0 ['] spinner task::fork  0 ['] hoarder task::fork
  loop
  10 sleep::ms  60 0 do stop loop ;

: timeouts ( -- )
  ['] spinner 2 task::timeout task::timed_out <> abort" a deadline was missed" ;

variable serial-number
create text 3000 allot
create copy 3000 allot
: name ( -- addr len )  s" A soak file.txt" ;
: save ( -- )  name w/o create-file throw  text 3000 2 pick write-file throw  close-file throw ;
: restore ( -- )  name r/o open-file throw  copy 3000 2 pick read-file throw drop  close-file throw ;
: files ( -- )
  text 3000 serial-number @ fill  save restore
  text 3000 copy 3000 compare abort" a file came back changed"
  name delete-file throw ;

: use-every-cluster ( -- )
  name w/o create-file throw  65536 allocate throw {: file chunk :}
  begin  chunk 65536 file write-file  until
  file close-file drop  chunk free throw  name delete-file throw ;

: scribbler ( -- )  s" scribble.txt" w/o create-file throw  begin  text 100 2 pick write-file throw  again ;
: babbler ( -- )
  5 64 sermux::open_port  begin  dup pad 64 rot sermux::read  pad swap 2 pick sermux::write  again ;

\ Each of these runs in a child, so that what it defines or allocates goes with it.
: straight-line ( -- )  5000 long-loop times-out ;
: huge-arguments ( -- )
  2000000 ['] allot-and-forget times-out  ['] allocate-too-much times-out
  2000000 filled  2dup ['] find-huge-name times-out 2drop  ['] search-huge-text times-out ;

\ Each link leaves a sleeping orphan, starts the next, and ends.
defer 'link
: link {: n done -- :}
  ['] sleeper spawn
  n if  n 1- done 2 action-of 'link task::fork bag::drop  else  0 done chan::send  then ;
' link is 'link
: orphans ( -- )
  1 chan::new {: done :}  200 done 2 [: link waiter ;] task::fork
  done chan::recv drop  stop  done bag::drop ;

\ Children that sleep, then grow, then wait, until the heap is full.
: bomblet ( -- )  300 ms  3000 random allocate 2drop  waiter ;
: breed ( -- )  begin  [: ['] bomblet catch drop ;] spawn  again ;
: bomb ( -- )
  1 chan::new {: full :}
  full 1 [: {: full :} ['] breed catch drop  full chan::close ;] task::fork
  full chan::next abort" a message from nowhere"  500 ms
  ps  dup task::>id kill  task::join 2drop  full bag::drop ;

\ Whatever is printed before the word `calm` is ignored, as a bomb's children may fail.
: round ( -- )
  serial-number @ 4 mod 0= if bomb then  ." calm" cr
  1 serial-number +!
  0 ['] scribbler task::fork  0 ['] babbler task::fork  0 ['] files task::fork
  0 ['] shared-records task::fork  0 ['] shared-lines task::fork  0 ['] shared-lock task::fork
  0 ['] straight-line task::fork  0 ['] huge-arguments task::fork
  traffic kills timeouts orphans  6 0 do reap loop  stop stop
  30 sleep::ms  ." used " mem::used . ;
