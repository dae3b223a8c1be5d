\ Jobs whose size is the constant n.

0 value f  0 value g
create line 4096 allot
: close ( file -- )  close-file throw ;
: go ( u file -- )  0 swap reposition-file throw ;
\ Visits each of 0 to n - 1, out of order.
: scattered ( i -- j )  7919 * n mod ;

defer name ( i -- addr len )
: short  0 <# s" .fs" holds #s s" d/" holds #> ;
: long  0 <# s"  is the number of this note.fs" holds #s s" d/" holds #> ;
: alike  0 <# s" .fs" holds #s s" d/note number " holds #> ;
' alike is name
create other 80 allot
: renamed ( i -- addr len )  name tuck other swap move  other over + s" , and more" rot swap move  other swap 10 + ;

: touch-all  n 0 do  i name w/o create-file throw close  loop ;
: source-all  n 0 do  i name w/o create-file throw to f  s" 1 drop" f write-line throw  f close  loop ;
: open-all  n 0 do  i scattered name r/o open-file throw close  loop ;
: stat-all  n 0 do  i scattered name file-status throw drop  i renamed file-status 2drop  loop ;
: rename-all  n 0 do  i scattered renamed  i scattered name 2swap rename-file throw  loop ;
: delete-all  n 0 do  i scattered name delete-file throw  loop ;
: churn  n 0 do  i scattered name delete-file throw  i renamed w/o create-file throw close  loop ;
: require-all  n 0 do  i name required  i 2/ name required  loop ;
: hold-all  n 0 do  i name r/o open-file throw  loop  n 0 do  close  loop ;
: command ( i prefix len -- )
    dup >r line swap move  '"' line r@ + c!  name tuck line r@ + 1+ swap move
    r> + 1+  '"' over line + c!  line swap 1+ evaluate ;
: copy-all  n 0 do  i s" cp f " command  loop ;
: mkdir-all  n 0 do  i s" mkdir " command  loop ;

: fresh ( -- )  s" f" r/w create-file throw to f ;
: write-all  fresh  n 0 do  line 100 f write-line throw  loop  0 f go ;
: read-all  n 0 do  line 100 f read-file throw drop  loop ;

\ Files of n pages. The clusters of a fragmented one alternate with another's.
: page ( file -- )  line 4096 rot write-file throw ;
: whole  fresh  n 0 do  f page  loop ;
: fragmented  fresh  s" g" w/o create-file throw to g  n 0 do  f page  g page  loop  g close ;
: read-page ( i -- )  4096 * f go  line 4096 f read-file throw 4096 <> throw ;
: backwards  n 0 do  n 1- i - read-page  loop ;
: jump-about  n 0 do  i scattered read-page  i 1+ scattered 4096 * f go  f page  loop ;
: shrink  n 0 do  n 1- i - 4096 * 0 f resize-file throw  loop ;
: append-all  fresh f close
    n 0 do  s" f" w/o open-file throw to f  i 4096 * f go  f page  f close  loop ;
: block-all  n 0 do  i scattered 4 * block drop update  loop  flush ;

\ Leaves room for three pages.
: fill-disk  fresh  0 begin  65536 +  dup 0 f resize-file until drop
    f file-size throw drop f go  begin  line 4096 f write-file until
    f file-size throw 12288. d- f resize-file throw  f close-file drop ;
: save-again  n 0 do  s" g" w/o create-file throw  dup page  dup page  close  loop ;
