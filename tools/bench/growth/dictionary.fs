\ Words, word lists and markers.

: run ( -- )  written evaluate ;
: define ( n -- )  0 ?do s" : w" i numbered evaluate s" 1 ;" evaluate loop ;
: look-up ( n -- )  0 ?do s" w" i numbered find-name check loop ;

5000 trial: definitions  go define ;
5000 trial: variables  s" variable v" s"  " +each go run ;
5000 trial: constants  s" 1 constant c" s"  " +each go run ;
5000 trial: does-words  s" : maker create , does> @ ; " +text  s" 1 maker m" s"  " +each go run ;
5000 trial: synonyms-in-a-chain  s" synonym a dup " +text s" synonym a a " +times go run ;
5000 trial: defers-in-a-chain
  s" : a ; " +text s" ' a defer a is a " +times go run 10 0 do s" a" evaluate loop ;
5000 trial: calls-in-a-chain  s" : a 1+ ; " +text s" : a a 1+ ; " +times go run s" 0 a drop" evaluate ;
5000 trial: redefinitions  s" : again-and-again 1 ; " +times go run ;
5000 trial: find-behind-redefinitions
  dup s" : again-and-again 1 ; " +times run go 0 ?do s" w" i numbered find-name drop loop ;
5000 trial: nameless-words  s" :noname 1 ; drop " +times go run ;
10000 trial: find-words  dup define go look-up ;
2000 trial: busy-words  s" : w" s"  3000 0 do loop ; latestxt execute " +each go run ;
5000 trial: list-words  define go words ;
5000 trial: list-redefinitions  s" : again-and-again 1 ; " +times run go words ;
5000 trial: traverse-words  define go 10 0 do [: drop true ;] forth-wordlist traverse-wordlist loop ;
1000 trial: see-words  dup define s" see w" s"  " +each go run ;
1000 trial: help-on-words  dup define s" help w" s"  " +each go run ;
2000 trial: unknown-words  dup define go 0 ?do s" nonesuch" ['] evaluate catch check 2drop loop ;

5000 trial: word-lists  go 0 ?do wordlist set-current s" : same 1 ;" evaluate loop ;
2000 trial: search-word-lists
  [: wordlist dup set-current s" : same 1 ;" evaluate ;] collect
  go [: s" same" rot search-wordlist check drop ;] scattered ;
2000 trial: traverse-word-lists
  [: wordlist dup set-current s" : same 1 ;" evaluate ;] collect
  go [: [: drop true ;] swap traverse-wordlist ;] scattered ;
5000 trial: vocabularies  s" vocabulary v" s"  " +each go run ;

5000 trial: make-markers  s" marker m " +times go run ;
5000 trial: run-markers-newest-first  dup s" marker m " +times run s" m " +times go run ;
5000 trial: marker-over-many-words  s" marker m" evaluate define go s" m" evaluate ;
5000 trial: markers-after-many-words  dup define s" marker m : x 1 ; m " +times go run ;
2000 trial: markers-after-many-word-lists  dup 0 ?do wordlist drop loop s" marker m m " +times go run ;
5000 trial: forget-newest-first  dup s" : x 1 ; " +times run s" forget x " +times go run ;

2000 trial: forks-after-many-words  dup define go 0 ?do 0 ['] noop task::fork task::join 2drop loop ;
200 trial: forks-that-define-after-many-words
  dup define go 0 ?do 0 [: s" : x 1 ;" evaluate ;] task::fork task::join 2drop loop ;
200 trial: definitions-between-forks  go 0 ?do s" : x 1 ;" evaluate ['] nap spawn loop settle ;

: substitutions ( n -- )  0 ?do s" value" s" name" i numbered replaces loop ;
400 trial: substitutions-made  go 20 0 do dup substitutions loop drop ;
400 trial: substitutions-used
  dup substitutions  s" %name" s" %" +each written 100000 allocate throw
  go 20 0 do 2 pick 2 pick 2 pick 100000 substitute 0> check 2drop loop drop 2drop ;
