\ The Holdall half of the task benchmark. Each word takes a count, and throws if
\ its result is wrong.

: check ( flag -- )  0= abort" wrong result" ;

\ Lets every new child run until it waits.
: settle ( -- )  task::yield ;

: nap ( -- )  3600 sleep::s ;

\ Prints the heap bytes that each of n sleeping children costs.
: sleepers ( n -- )
  mem::used over 0 ?do ['] nap spawn loop settle
  mem::used swap - swap 1 max / . cr ;

\ The same, with a handle kept for each, which all later children inherit.
: held-sleepers ( n -- )
  mem::used over 0 ?do 0 ['] nap task::fork drop loop settle
  mem::used swap - swap 1 max / . cr ;

\ Prints the microseconds until n new children are all asleep.
: start-time ( n -- )
  time::us rot 0 ?do ['] nap spawn loop settle  time::us 2swap d- d. cr ;

: fork-joins ( n -- )
  0 ?do i 1 ['] 1+ task::fork task::join throw drop  i 1+ = check loop ;

1 chan::new constant pings
1 chan::new constant pongs
: echo ( -- )  begin pings chan::recv pongs chan::send again ;

: round-trips ( n -- )
  ['] echo spawn
  0 ?do i pings chan::send  pongs chan::recv i = check loop ;

\ Counts until it is told to stop, and leaves the count.
: spinner ( stop -- turns )
  0 begin 1000 0 do loop 1+  over chan::closed? until nip ;

\ Prints the microseconds that a hundred sleeps take beside n spinners, and how
\ many of those did some work meanwhile.
: sleeps-beside ( n -- )
  1 chan::new {: n stop :}
  here n 0 ?do stop 1 ['] spinner task::fork , loop
  time::us 100 0 do 10 sleep::ms loop time::us 2swap d- d.
  stop chan::close
  0 swap n cells bounds ?do i @ task::join throw drop 1 > - cell +loop . cr ;

: stuck ( -- x )  pings chan::recv ;
: killed-waits ( n -- )
  0 ?do 0 ['] stuck task::fork settle dup task::kill task::join check drop loop ;

: timed ( -- us )  time::us 100000 fork-joins time::us 2swap d- drop ;
: best-time ( -- us )  timed 4 0 do timed min loop ;

\ Prints the bytes lost over n rounds of each kind, then a later time and an
\ earlier one for the same work.
: churn ( n -- )
  1 killed-waits best-time swap
  mem::used swap dup fork-joins killed-waits mem::used swap -
  . best-time . . cr ;
