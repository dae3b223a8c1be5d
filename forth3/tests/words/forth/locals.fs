: order3  {: a b c :} c a b ;
t{ 1 2 3 order3 -> 3 1 2 }t
: total  {: n | sum -- this is a comment :} n 0 do sum i + to sum loop sum ;
t{ 5 total -> 10 }t
: lines  {: a \ the first
            b ( the second ) :} a b - ;
t{ 5 3 lines -> 2 }t
: braces  { dup drop -- drop dup } drop dup ;
t{ 1 2 braces -> 2 1 }t
: old-style  locals| a b | a b ;
t{ 1 2 old-style -> 2 1 }t
: local  parse-name (local) ; immediate  : done  0 0 (local) ; immediate
: by-hand  local a local b done a b ;
t{ 1 2 by-hand -> 2 1 }t
: twice-declared  {: a :} a 1+ {: b :} a b ;
t{ 1 twice-declared -> 1 2 }t
: fib  {: n :} n 2 < if n exit then  n 1- recurse n 2 - recurse + ;
t{ 15 fib -> 610 }t
: mixed  {: a :} 7 >r a r> a ;
t{ 1 mixed -> 1 7 1 }t
: adder  {: n :} create n , does> {: x addr :} x addr @ + ;
3 adder add3
t{ 4 add3 -> 7 }t
: survives  {: a :} [: 1 throw ;] catch a ;
t{ 9 survives -> 1 9 }t
: shapes  {: f: x d: big w: n F: y | f: z :} x y f- to z  big n m+ to big  big z ;
t{ 5e 4294967295. 1 2e shapes -> 4294967296. 3e }t
-13 throws" : t {: outer :} [: outer ;] ;"
-14 throws" {: a :}"
-39 throws" : t {: a"
