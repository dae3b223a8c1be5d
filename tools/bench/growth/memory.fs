\ The heap, the stacks and strings.

: block-of ( size -- addr )  allocate throw ;
: small ( -- addr )  24 block-of ;
: release ( addr -- )  free throw ;
variable serial
: varied ( -- addr )  1 serial +!  serial @ 37 * 500 mod 1+ block-of ;
: every-other ( xt -- )  #items 0 ?do i item @ over execute 2 +loop drop ;

50000 trial: allocate-small  go ['] small collect ;
20000 trial: allocate-varied  go ['] varied collect ;
50000 trial: free-oldest-first  ['] small collect go ['] release forwards ;
50000 trial: free-newest-first  ['] small collect go ['] release backwards ;
4000 trial: free-scattered  ['] varied collect go ['] release scattered ;
4000 trial: replace-scattered  ['] varied collect go [: release varied drop ;] scattered ;
20000 trial: allocate-past-holes  dup ['] small collect ['] release every-other go 0 ?do 40 block-of drop loop ;
5000 trial: allocate-past-holes-of-nearly-the-size
  dup [: 1032 block-of ;] collect ['] release every-other go 0 ?do 1048 block-of drop loop ;
4000 trial: resize-many  ['] small collect go [: 100 resize throw drop ;] scattered ;
50000 trial: resize-one-by-steps  go small swap 0 ?do i 1+ 8 * resize throw loop drop ;
5000 trial: resize-two-by-turns  go small small rot 0 ?do i 1+ 16 * resize throw swap loop 2drop ;
5000 trial: resize-between-allocations  go small swap 0 ?do i 1+ 16 * resize throw small drop loop drop ;
50000 trial: shrink-one-by-steps  dup 8 * block-of go over 0 ?do over i - 8 * resize throw loop 2drop ;
100000 trial: comma  go 0 ?do i , loop ;
20000 trial: allot-beside-the-heap  go 0 ?do small drop i , loop ;

: deep ( n -- )  ?dup if 1- recurse noop depth drop then ;
defer 'catcher
: catcher ( n -- )  ?dup if 1- action-of 'catcher catch throw else -1 throw then ;
' catcher is 'catcher
50000 trial: data-stack  go 10 0 do dup 0 ?do i swap loop dup 0 ?do nip loop loop drop ;
5000 trial: float-stack  go 100 0 do dup 0 ?do 1e loop dup 0 ?do fdrop loop loop drop ;
50000 trial: recursion  go 10 0 do dup deep loop drop ;
5000 trial: nested-catches  go ['] catcher catch check drop ;
: throws-below ( n n -- )  ?dup if 1- recurse depth drop else 0 ?do [: 1 0 / ;] catch check loop then ;
5000 trial: throws-in-deep-recursion  go dup throws-below ;
: waits-below ( n n -- )  ?dup if 1- recurse depth drop else 0 ?do settle loop then ;
5000 trial: waits-in-deep-recursion  go dup waits-below ;

: filled ( n -- addr n )  dup block-of swap 2dup [char] a fill ;
5000 trial: move-and-compare
  dup filled rot filled {: a n b m :} go 2000 0 do a b n move  a n b m compare 0= check loop ;
100000 trial: search-for-a-near-miss
  dup filled rot 2/ filled  2dup + 1- [char] b swap c!  go 10 0 do 2over 2over search 0= check 2drop loop 2drop 2drop ;
100000 trial: trim-blanks  filled 2dup blank go 20 0 do 2dup -trailing 2drop loop 2drop ;
