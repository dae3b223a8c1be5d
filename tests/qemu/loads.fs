\ Work that tasks do at once, and that checks its own result. The soak runs it, and so do the tests
\ of the QEMU and Beepy images.

: reap ( task -- )  task::join throw 0 ?do drop loop ;
: close ( file -- )  close-file throw ;
: all= {: addr len char -- flag :}  addr len char skip nip 0= ;

\ Three tasks open one empty file, and each writes its own record past the end.
: records-file ( -- addr len )  s" records" ;
: write-record {: n -- :}
  records-file r/w open-file throw  4096 allocate throw {: file record :}
  record 4096 n 'a' + fill
  n 4096 um* file reposition-file throw  record 4096 file write-file throw  file close ;
: shared-records ( -- )
  records-file w/o create-file throw close
  3 0 do  i 1 ['] write-record task::fork  loop  reap reap reap
  records-file slurp-file {: text len :}
  len 3 4096 * <> abort" a record was lost"
  3 0 do  text i 4096 * + 4096 i 'a' + all= 0= abort" a record was changed"  loop
  text free throw  records-file delete-file throw ;

\ Four tasks write lines to one file id. Each has a letter, and a length that goes with it.
: lines-file ( -- addr len )  s" lines" ;
: length ( char -- n )  'a' - 13 * 30 + ;
: write-lines {: file char -- :}
  pad char length char fill  100 0 do  pad char length file write-line throw  loop ;
: shared-lines ( -- )
  lines-file r/w create-file throw {: file :}
  4 0 do  file i 'a' + 2 ['] write-lines task::fork  loop  reap reap reap reap
  0. file reposition-file throw
  0 begin  pad 80 file read-line throw  while
    dup pad c@ length <>  pad rot pad c@ all= 0=  or abort" a line was torn"  1+
  repeat drop
  400 <> abort" a line was lost"  file close  lines-file delete-file throw ;

\ Four workers use a channel as a lock, which holds the number of turns that are left. Once all
\ are waiting, none can take two turns in a row.
: take-turns {: lock -- turns :}
  0 begin  lock chan::recv dup 0> while  1 ms  1- lock chan::send  1+  repeat  lock chan::send ;
: shared-lock ( -- )
  1 chan::new {: lock :}
  4 0 do  lock 1 ['] take-turns task::fork  loop  task::yield  40 lock chan::send
  4 0 do  task::join throw drop 10 <> abort" a waiter was overtaken"  loop  lock bag::drop ;

\ Loops whose every turn is long. `size` is how many bytes they may use.
: arithmetic ( n -- )  0 ?do s" dup * 7 + 3 /" evaluate loop ; immediate
: long-loop ( lines -- xt )  >r  s" :noname 1 begin [ " evaluate r> s" ] arithmetic again ;" evaluate ;
: filled ( size -- addr size )  dup allocate throw swap  2dup 'a' fill ;
: find-huge-name ( addr size -- )  begin 2dup find-name drop again ;
: search-huge-text ( addr size -- )  begin 2dup 2dup 2/ search drop 2drop again ;
: allocate-too-much ( -- )  begin 700000000 allocate 0= abort" there was room" drop again ;
: allot-and-forget ( size -- )  begin dup s" marker m allot 1 here 1- c! m" evaluate again ;
: times-out ( i*x xt -- j*x )  20 task::timeout  dup task::timed_out = if drop else throw -1 abort" it ended" then ;
