\ Division is symmetric, and the other kind is there too.
t{ 7 2 /mod  -7 2 /mod  7 -2 /mod -> 1 3  -1 -3  1 -3 }t
t{ -7. 2 fm/mod  -7. 2 sm/rem  7. -2 fm/mod -> 1 -4  -1 -3  -1 -4 }t
t{ max-n 4 8 */  max-n 3 7 */mod -> $3fffffff  3 920350134 }t
t{ -1 -1 um*  -1 -1 m*  min-n min-n m* -> 1 -2  1 0  0 $40000000 }t
t{ 1 -2 -1 um/mod -> 0 -1 }t
t{ min-n -1 mod  min-n abs  max-n 1+ -> 0 min-n min-n }t

\ A shift by too much gives zero.
t{ 1 31 lshift  1 32 lshift  -1 32 rshift  -1 -1 lshift  -5 2/ -> min-n 0 0 0 -3 }t
t{ 1 0 2 within  2 0 2 within  -1 -5 0 within  0 5 1 within -> true false true true }t

t{ 1 2 3 4 2over 2swap rot tuck nip -> 1 2 1 3 2 2 }t
t{ 1 2 3 2 pick  3 roll  0 ?dup -> 2 3 1 1 0 }t

t{ #10 $10 %10 'a' -$10 $-10 +5 0x1f -> 10 16 2 97 -16 -16 5 31 }t
t{ hex ff #36 base ! z decimal -> 255 35 }t
t{ 0. s" 12x" >number nip -> 12. 1 }t
t{ -1234 dup abs 0 <# # # '.' hold #s rot sign s" $" holds #> s" $-12.34" compare -> 0 }t

: steps ( limit first step -- i*x )  -rot do i swap dup +loop drop ;
t{ 5 0 2 steps  0 4 -2 steps -> 0 2 4  4 2 0 }t
t{ min-n max-n 1- 1 steps -> max-n 1- max-n }t
: grid  2 0 do 3 0 ?do i 2 = if leave then j i loop loop ;
t{ grid -> 0 0 0 1 1 0 1 1 }t
: early  9 0 do i 3 = if i unloop exit then loop -1 ;
t{ early -> 3 }t
: kind  case 1 of 10 endof 2 of 20 endof dup negate swap endcase ;
t{ 1 kind 2 kind 3 kind -> 10 20 -3 }t
: two-exits  begin dup 0> while dup 5 < while 1+ repeat 100 else 200 then ;
t{ 1 two-exits  0 two-exits -> 5 100  0 200 }t
: factorial  dup 1 > if dup 1- recurse * then ;
t{ 10 factorial -> 3628800 }t
: reversed ( x1 .. xn n -- sum )  dup begin dup while rot >r 1- repeat swap 0 begin over while r> + swap 1- swap repeat nip nip ;
t{ 1 2 3 3 reversed -> 6 }t

: counter  create , does> dup @ 1 rot +! ;
5 counter ticks
t{ ticks ticks ' ticks >body @ -> 5 6 7 }t
: two-faced  create does> drop 1 does> drop 2 ;
two-faced janus
t{ janus janus -> 1 2 }t
3 value level  : raise  level 1+ to level ;
t{ raise level -> 4 }t
defer action  : use-max  ['] max is action ;
t{ ' + is action 2 3 action  use-max 2 3 action  action-of action -> 5 3 ' max }t
t{ here marker undo 100 allot : gone ; undo here = [defined] gone -> true false }t

: unless  postpone 0= postpone if ; immediate
: choose  unless 1 else 2 then ;
t{ 0 choose 5 choose -> 1 2 }t
: greeting,  postpone s" ;
: greeting  [ greeting, hello" ] ;
t{ greeting s" hello" compare -> 0 }t
: becomes  postpone to ; immediate
t{ 9 becomes level level -> 9 }t

t{ s\" a\tb\x41\m\"" dup -rot + 1- c@ -> 7 '"' }t
t{ c" four" c@  bl word   five c@  char ) parse six) nip -> 4 4 3 }t
t{ s" 1 2 +" evaluate  s" source-id" evaluate -> 3 -1 }t
t{ 1 ( a comment
  on two lines ) 2 -> 1 2 }t
t{ s" max-n" environment?  s" MAX-UD" environment?  s" nonsense" environment? -> max-n true  -1. true  false }t

: risky  1 2 3 99 throw ;
t{ 7 ' risky catch  ' dup catch -> 7 99 99 0 }t
: nested  ['] risky catch 1+ throw ;
t{ ' nested catch -> 100 }t
: refuse  abort" no" ;
t{ 0 ' refuse catch  1 ' refuse catch nip  ' abort catch -> 0 -2 -1 }t
t{ 0 abort" unseen" -> }t
