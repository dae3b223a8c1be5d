//! What random programs do not get to. Each line is run by itself.

pub(crate) const ALL: &[&str] = &[
    // Every stack overflows, and the VM carries on.
    ": cells+ begin 1 again ;  cells+
     : many 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 ;
     : calls+ begin many again ;  calls+
     : floats+ begin 1e again ;  floats+
     variable v  : deep 1+ dup v ! recurse 1+ ;  0 deep
     v ?
     : kept+ dup >r dup >r 1+ dup v ! recurse r> r> + + ;  0 kept+
     v ?  0 ' deep catch . drop  v ?",
    // And underflows, from a depth that has made it grow.
    ": fill-up 5000 0 do i i s>f loop ;  : drain begin drop again ;  : fdrain begin fdrop again ;
     fill-up drain
     fill-up fdrain",
    // Recursion that is deeper than the machine's own stack may get, with words that wait in it.
    ": sum dup if dup 1- recurse + then ;  20000 sum .
     : climb dup if 1- recurse later now then ;  9000 climb .
     : dive dup 0= if 42 throw then 1- recurse 1+ ;  : try 9000 ['] dive catch nip ;  try . try .",
    // A word's place is reused after a marker, and its token with it.
    ": run ( xt -- n ) 0 5000 0 do over execute loop nip ;
     marker undo  : step 1+ ;  ' step run .  undo
     marker undo  : step 3 + ;  ' step run .  undo
     : step 1+ ;  marker undo  : later-word 2 + ;  ' later-word dup run . undo run .",
    // Compiled code forgets itself while it runs.
    "marker undo  : last 0 5000 0 do i + loop undo 5000 0 do i - loop ;  last .
     : first 7 ;  first .
     marker undo  : go 0 5000 0 do 1+ loop s\" undo : new 5 ;\" evaluate 5000 0 do 1+ loop ;  go . new .",
    // A compiled word gets a new behaviour.
    ": run ( xt -- n ) 0 5000 0 do over execute + loop nip ;  : fetcher does> @ ;  : doubler does> @ 2* ;
     create thing 3 ,  fetcher  ' thing run .  doubler  ' thing run .",
    // Memory moves under compiled code, in both directions, and shrinks.
    "variable total  create table 4000 allot
     : touch 1000 0 do i table i cells + !  table i cells + @ total +! loop ;
     : grow 12 0 do touch 256 i lshift allocate throw dup i swap ! loop ;
     : release 12 0 do dup @ total +! free throw touch loop ;  grow release total ?
     : extend 40 0 do here 1000 allot i swap ! touch loop ;  extend total ?
     marker undo  create big 300000 allot  big 299996 + constant far
     : poke 5000 0 do i far ! far @ total +! loop ;  poke  far undo @",
    // A fork runs its parent's compiled code on its own data, and adds to it.
    "variable v  : bump 5000 0 do 1 v +! loop ;  bump v ?
\\ fork
     bump v ?  : more 3000 0 do 2 v +! loop bump ;  more v ?",
    // A loop's index is its own step.
    ": doubling 0 80 1 do i + i +loop ;  : often 0 5000 0 do drop doubling loop ;  often .",
    // Reading the ends of the areas outside the task's own memory.
    ": sum ( addr len -- n ) 0 -rot bounds ?do i c@ + loop ;  : again-and-again 0 -rot 900 0 do 2dup sum 3 roll + -rot loop 2drop ;
     s\" transient\" again-and-again .  source again-and-again .
     : scan begin dup c@ drop 1+ again ;  : wide begin dup @ drop 1+ again ;  : text s\" last\" drop ;
     text scan
     text wide
     s\" abc\" drop scan",
    // A word that is long enough for far branches, and one too long to compile.
    "variable v  : steps 0 ?do s\" dup v @ < if v @ + else 3 * v +! i then\" evaluate loop ; immediate
     : long 1 40 0 do [ 200 ] steps loop ;  long . v ?
     : longer 1 2 0 do [ 900 ] steps loop ;  : caller 30 0 do longer drop loop ;  caller v ?",
];
