\ What the loops in loops.txt work on. Nothing here depends on the size of a cell.

create numbers 16 cells allot  numbers 16 cells erase
create source-bytes 4096 allot  source-bytes 4096 char a fill
create same-bytes 4096 allot  same-bytes 4096 char a fill
create target-bytes 4096 allot  target-bytes 4096 erase
falign here 8 floats allot constant reals  reals 8 floats erase

create sentence 40 allot
s" the quick brown fox jumps over it       " sentence swap move
create numeral 8 allot  s" 12345678" numeral swap move
create counted  3 c, char d c, char u c, char p c,

variable total  0 total !
0 value level
0 allocate throw value region

: step ( n -- n+1 )  1+ ;
: leap ( n -- n+2 )  2 + ;
: fail ( n -- )  7 throw ;
create actions  ' step , ' leap ,
defer action  ' step is action
: adder ( n "name" -- )  create , does> @ + ;
5 adder five+

: with-locals ( a b -- n )  {: a b :}  a b xor to a  a b + ;
: choose-case ( n -- n' )  case  0 of 5 endof  1 of 7 endof  2 of 11 endof  13 swap  endcase ;
: length ( n -- 8..39 )  31 and 8 + ;
: real ( n -- ) ( F: -- 0..1 )  1023 and s>d d>f 0.0009765625e f* ;
