\ Loops, locals, floats, catch and evaluate, inside one another.
: square ( n -- n ) dup * ;
: sum ( n -- n ) 0 swap 0 ?do i square + i 5 > if leave then loop ;
: grid 3 0 do 6 0 do i j * . 2 +loop loop ;
: fib ( n -- n ) dup 2 < if exit then dup 1- recurse swap 2 - recurse + ;
: scaled {: n f: x | y :} 3 0 do n s>f x f* to x y i + to y loop x f. y . ;
: spill 0 begin 2dup > while dup >r 1+ repeat drop begin dup while 1- r> . repeat drop ;
: risky ( n -- ) 1e 4 0 do dup i = abort" hit" fdup f+ loop drop f. ;
: tries 5 2 do i ['] risky catch dup . if drop then loop ;
: nested s" 4 sum . 7 ' risky catch . 1 0 ' / catch . 2drop" evaluate ;
: name case 1 of s" one" endof 2 of s" two" endof s" many" rot endcase type ;
10 sum . grid 6 fib . 2 1.5e scaled 3 spill tries nested 2 name 9 name cr
: roots 0e 5 1 do i s>f fsqrt f+ fsin loop f. ; roots
123456789. 1000 7 m*/ <# # # char . hold #s #> type
:noname s" nonsense" evaluate ; catch . cr
