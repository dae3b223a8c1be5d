\ What the trials in ../growth share.

\ Defines a trial ( n -- ). The number is the smaller n, which the harness reads from the source.
: trial: ( n "name" -- )  drop : ;

\ Waits while the harness reads the process's clock. What a trial does before this is not timed.
: go ( -- )  1 emit key drop ;

: check ( flag -- )  0= abort" wrong result" ;

\ Source that a trial writes for itself. The room is taken late, as every fork would copy it.
0 value text  variable #text
: +text ( addr len -- )
  text 0= if  16000000 allocate throw to text  then
  tuck text #text @ + swap move  #text +! ;
: +times ( n addr len -- )  rot 0 ?do 2dup +text loop 2drop ;
: written ( -- addr len )  text #text @  0 #text ! ;

\ The string with a number after it. It lasts until the next such.
: numbered ( addr len n -- addr len )  0 <# #s 2swap holds #> ;
\ Appends n pieces, each with its own number between two strings.
: +each {: n before #before after #after -- :}
  n 0 ?do  before #before i numbered +text  after #after +text  loop ;

\ A table of cells, and three orders in which to visit it.
0 value items  0 value #items
: item ( i -- addr )  cells items + ;
: collect ( n xt -- )
  over to #items  swap cells allocate throw to items
  #items 0 ?do  dup execute i item !  loop drop ;
: forwards {: xt -- :}  #items 0 ?do  i item @ xt execute  loop ;
: backwards {: xt -- :}  #items 0 ?do  #items 1- i - item @ xt execute  loop ;
\ The stride is a prime, so every index comes once.
: scatter ( i n -- j )  >r 7919 um* r> um/mod drop ;
: scattered {: xt -- :}  #items 0 ?do  i #items scatter item @ xt execute  loop ;

: nap ( -- )  3600 sleep::s ;
: spin ( -- )  begin again ;
\ Lets every new child run until it waits.
: settle ( -- )  task::yield ;
: sleepers ( n -- )  0 ?do ['] nap spawn loop settle ;
\ Starts n children, and gives the first one's id. The others' follow it.
: children ( n xt -- id )
  0 over task::fork  dup task::>id swap bag::drop
  -rot swap 1 ?do dup spawn loop drop settle ;
: kill-forwards ( n xt -- )  over swap children go  swap 0 ?do dup i + kill loop drop settle ;
: kill-backwards ( n xt -- )  over swap children go  over + swap 0 ?do 1- dup kill loop drop settle ;
: kill-scattered {: n xt -- :}  n xt children go  n 0 ?do dup i n scatter + kill loop drop settle ;
